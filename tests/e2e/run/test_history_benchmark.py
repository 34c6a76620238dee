import subprocess
import sys
from argparse import Namespace
from contextlib import closing

import pytest

from benchmarks.history import SOURCE, Trial, scratch_folder
from benchmarks.real_commits import Clone, read_commit
from tests.support.project import CALC, UNITTEST

DOUBLING = (
    "import unittest\n\nimport calc\n\n\nclass Doubling(unittest.TestCase):\n"
    "    def test_doubles(self):\n        self.assertEqual(calc.double(2), 4)\n"
)
ADD = "def add(a, b):\n    return a + b\n"


@pytest.fixture
def history(project):
    project.commit(CALC | {"calc.py": ADD, ".gitignore": "__pycache__\n"})
    code = f"{ADD}\n\ndef double(a):\n    return 2 * a\n"
    project.commit({"calc.py": code, "test_doubling.py": DOUBLING}, "--Add double")
    project.commit({"README.md": "Sums.\n"}, "Describe it")
    return project


@pytest.mark.slow
def test_real_commits_are_made_again_each_way_by_turns_and_the_repository_is_untouched(history):
    def files():
        return {path: path.read_bytes() for path in history.root.rglob("*") if path.is_file()}

    history.commit({"calc.py": ADD}, "Break it")
    before = files()
    argv = [sys.executable, "-m", "benchmarks.history", history.root, "--commits=2"]
    argv += ["--changing=anything"]
    done = subprocess.run(argv, cwd=SOURCE, capture_output=True, text=True)
    rows = [" ".join(line.split()) for line in done.stdout.splitlines()[1:] if line[0] != " "]
    broken, wording, commit = history.git("log", "-3", "--format=%h", "--abbrev=7").split()
    shares = "passed with nobody there 2 (100%), passed with changed tests 0 (0%), "
    shares += "passed by no_test 1 (50%), false passes 0 (0%)"
    assert (done.returncode, rows) == (
        0,
        [
            f"{broken} - left out nothing - Break it",
            f"{wording} in place passed nothing passes Describe it",
            f"{commit} queue passed nothing passes --Add double",
            f"Of 2, with 1 more left out: {shares}",
        ],
    ), done.stderr
    assert files() == before


@pytest.mark.parametrize(
    ("delivered", "check", "verdict"),
    [("id", UNITTEST, "passes"), ("id", "false", "fails"), ("parent", UNITTEST, "lacks work")],
)
def test_a_pass_is_false_unless_a_clean_clone_has_the_work_and_passes(
    history, tmp_path, delivered, check, verdict
):
    real = read_commit(history.root, "HEAD~")
    options = Namespace(install=None, suite=check, caches=tmp_path)
    with closing(Clone(tmp_path / "c", history.root, getattr(real, delivered), options)) as clone:
        assert clone.judge(real) == verdict
    assert Trial("passed", clone=verdict).is_false_pass == (verdict != "passes")


def test_an_install_is_reused_until_a_manifest_changes(history, tmp_path):
    history.commit({"requirements.txt": "six\n"}, "Need six")
    count = tmp_path / "count"
    options = Namespace(install=f"echo >> {count}; cp {count} installed", caches=tmp_path)
    installs = []
    for name in ("HEAD~2", "HEAD~", "HEAD"):
        commit = read_commit(history.root, name).id
        with (
            scratch_folder(tmp_path / "trial") as scratch,
            closing(Clone(scratch, history.root, commit, options)) as clone,
        ):
            clone.install()
            installs.append(clone.read("installed").count("\n"))
    assert installs == [1, 1, 2]
