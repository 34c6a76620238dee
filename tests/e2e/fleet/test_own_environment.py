"""A worktree's check, `prepare` and agent use that worktree, and leave the owner's things alone."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.project import BARE, CALC, FIX, UNITTEST
from tests.support.script import always, bash
from toolkit.checkouts.relocation import Relocation

RUNNER = "import sys, unittest, by_hand\nunittest.main(None, argv=['', 'discover', '-v'])\n"
FIXED = {"src/calc.py": "def add(a, b):\n    return a + b\n"}
SOURCE_LAYOUT = {
    ".gitignore": ".venv\n__pycache__\n",
    "pyproject.toml": '[project]\nname = "calc"\nversion = "1"\n',
    "src/calc.py": CALC["calc.py"],
    "test_calc.py": CALC["test_calc.py"],
}


def install_editable(project, venv, files):
    """What `pip install -e .` leaves, and a runner that no manifest lists."""
    (project.root / "calc.py").unlink()
    project.commit(files)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (site,) = venv.glob("lib/*/site-packages")
    (site / "__editable__.calc-1.pth").write_text(f"{project.root}/src\n")
    (site / "calc-1.dist-info").mkdir()
    (site / "calc-1.dist-info/direct_url.json").write_text(
        json.dumps({"url": project.root.as_uri()})
    )
    (site / "by_hand.py").touch()
    (venv / "bin/runner").write_text(f"#!{venv}/bin/python\n{RUNNER}")
    (venv / "bin/runner").chmod(0o755)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path: path.read_bytes() for path in files if not path.is_symlink()}


def drain(project, test, code=0):
    add = ("mission", "add", "--goal", "Fix add", "--test", test, "--max-loops", "1", *BARE)
    return project.automata(*add).stderr + project.automata("start", "--drain", code=code).stderr


@pytest.mark.slow
def test_an_active_venv_gives_its_packages_and_is_not_written_to(project):
    install_editable(project, venv := project.root / ".venv", SOURCE_LAYOUT)
    project.env |= {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{project.env['PATH']}"}
    project.env["AUTOMATA_PREPARE"] = 'touch "$VIRTUAL_ENV/by-prepare"'
    before = contents(venv)
    fix = f"(cd src; {FIX}; echo >> calc.py)"  # Python misses a same-size edit within a second.
    project.model(always(bash(f'{fix}; runner && touch seen "$VIRTUAL_ENV/by-agent"')))
    assert f"also imports the packages in {venv}" in drain(project, "runner")
    assert project.git("diff", "--name-only", "main", "automata/landed") == "seen\nsrc/calc.py"
    assert contents(venv) == before


@pytest.mark.slow
def test_a_module_that_only_the_owner_still_has_is_missing_despite_absolute_paths(project):
    install_editable(project, venv := project.scratch / "elsewhere", SOURCE_LAYOUT | FIXED)
    project.model(always(bash("rm src/calc.py")))
    said = drain(project, f"cd {project.root} && {venv}/bin/runner", code=1)
    assert "baseline check: exit 0, 2 passed" in said
    assert "check: red" in said
    assert f"cd {project.root}" not in project.prompts()[0]


def fake_npm(project, script):
    project.commit({**CALC, ".gitignore": "node_modules\n", "package-lock.json": "one"})
    project.commit({"package.json": '{"dependencies": {"a": "1"}}'})
    project.write({"../bin/npm": f"#!/bin/sh\n{script}\n"})
    (project.scratch / "bin/npm").chmod(0o755)
    project.env["PATH"] = f"{project.scratch}/bin:{project.env['PATH']}"


@pytest.mark.slow
def test_a_changed_lock_file_is_installed_before_the_check(project):
    fake_npm(project, 'test "$1" != ci || { mkdir -p node_modules; cp *lock.json node_modules/a; }')
    project.model(always(bash(f"{FIX}; echo two > package-lock.json")))
    said = drain(project, f"npm ls; {UNITTEST} && grep -q two node_modules/a")
    assert "Prepare: npm ci" in said
    assert "Prepare: npm ci" in project.automata("mission", "show", "M-001").stdout


@pytest.mark.slow
def test_an_install_that_fails_costs_nothing_unless_the_owners_packages_can_stand_in(project):
    fake_npm(project, 'test "$1" != ci || { echo no such registry; exit 1; }')
    project.model(always(bash(FIX)))
    check = f"npm ls && test -f node_modules/a && {UNITTEST}"
    assert "no such registry" in drain(project, check, code=None)
    assert not project.requests()

    project.write({"node_modules/a": ""})
    project.automata("mission", "retry", "M-001")
    project.automata("start", "--drain")
    gap = "`npm ci` failed, so your installed packages were used"
    assert gap in project.missions()["M-001"]["gaps"]


@pytest.fixture
def moved(tmp_path):
    (tmp_path / "my app/src").mkdir(parents=True)
    (tmp_path / "my app2").mkdir()
    (tmp_path / "link").symlink_to("my app")
    return Relocation.of(tmp_path / "my app", Path("/new tree"))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("{}/my app/src:/usr/lib:{}/link", "/new tree/src:/usr/lib:/new tree"),
        ("sqlite:///{}/my app/db", "sqlite:////new tree/db"),
        ("-modfile={}/link/go.mod -I{}/link", "-modfile=/new tree/go.mod -I/new tree"),
        ("~/link/target", "/new tree/target"),
        ("{}/my app2:/mnt{}/my app", "{}/my app2:/mnt{}/my app"),
    ],
)
def test_a_variable_leads_to_the_worktree_however_it_spells_the_checkout(
    moved, tmp_path, value, expected
):
    owners = {"HOME": str(tmp_path), "GIT_DIR": "x", "A": value.replace("{}", str(tmp_path))}
    assert moved.environment(owners) == {
        "HOME": str(tmp_path),
        "A": expected.replace("{}", str(tmp_path)),
    }


@pytest.mark.parametrize(
    "word", ["'{}/my app/a'", '"{}/my app"/a', r"{}/my\ app/a", "~/link/a", '"$HOME/link/a"']
)
def test_a_path_in_a_command_stays_one_word(moved, tmp_path, word):
    command = moved.command(f"printf '<%s>' {word.format(tmp_path)}", {"HOME": str(tmp_path)})
    assert subprocess.check_output(["sh", "-c", command], text=True) == "</new tree/a>"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["/", "usr", "~", " ", "'", '"', "\\", "\0", "é", ":", "x" * 300])))
def test_text_that_does_not_name_the_checkout_is_left_as_it_is(pieces):
    text, relocation = "".join(pieces), Relocation({"/no/such/checkout": "/tree"})
    assert relocation.text(text) == relocation.command(text, {"HOME": "/usr"}) == text
