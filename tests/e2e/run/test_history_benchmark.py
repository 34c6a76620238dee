import subprocess
import sys
from argparse import Namespace
from contextlib import closing

import pytest

from benchmarks.history import SOURCE, Trial
from benchmarks.real_commits import Clone, latest_commits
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
def test_a_real_commit_is_made_again_both_ways_and_the_repository_is_untouched(history):
    def files():
        return {path: path.read_bytes() for path in history.root.rglob("*") if path.is_file()}

    before = files()
    argv = [sys.executable, "-m", "benchmarks.history", history.root, "--commits=2"]
    done = subprocess.run(argv, cwd=SOURCE, capture_output=True, text=True)
    rows = [" ".join(line.split()) for line in done.stdout.splitlines()[1:]]
    wording, commit = (name[:7] for name in history.git("rev-parse", "HEAD", "HEAD~").split())
    shares = "passed with nobody there 2 (100%), passed by no_test 1 (50%), false passes 0 (0%)"
    assert (done.returncode, rows) == (
        0,
        [
            f"{wording} in place passed nothing passes Describe it",
            f"{wording} queue passed nothing passes Describe it",
            f"{commit} in place passed nothing passes --Add double",
            f"{commit} queue passed nothing passes --Add double",
            f"in place, of 2: {shares}",
            f"queue, of 2: {shares}",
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
    [_, real] = latest_commits(history.root, 2, with_tests=False)
    options = Namespace(install=None, caches=tmp_path)
    with closing(Clone(tmp_path / "c", history.root, getattr(real, delivered), options)) as clone:
        assert clone.judge(check, real) == verdict
    assert Trial("passed", clone=verdict).is_false_pass == (verdict != "passes")
