"""SIGKILL in the middle of git's work: what was ours is put right, and the owner's is left."""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
from itertools import count

import pytest

from actors.runtime.git.base_branch import current_tip
from tests.e2e.fleet.test_queue import add
from tests.support.script import always, bash
from toolkit.git.branch_move import InTheWayError, recover
from toolkit.git.branches import fast_forward
from toolkit.git.command import GitError
from toolkit.git.repository import Repository
from toolkit.git.stale_locks import RECORD

GIT = shutil.which("git")
OLD = {"a": "old\n", "gone": "old\n", "swap": "a file\n", "z": "old\n", "other": "old\n"}
NEW = {"a": "new\n", "deep/er/b": "new\n" * 3000, "swap/in": "a folder\n", "z": "new\n"}
LAND = "fast_forward(main, 'main', main.tip_of('work'))"
PROGRAM = """
import pathlib
from toolkit.git.branches import fast_forward
from toolkit.git.repository import Repository
main = Repository.open(pathlib.Path.cwd())
"""
# A git whose caller dies as it is about to give its command number $KILL_AT.
COUNTING = """
echo >> "$HOME/calls"
if [ "$(wc -l < "$HOME/calls")" -eq "$KILL_AT" ]; then kill -9 $PPID; exit 1; fi
"""
# A git that runs a hook while it holds the locks of refs. The hook kills it and its caller.
HOOKED = """
export VICTIMS="$PPID -$$"
for word; do shift; case $word in core.hooksPath=*) word=core.hooksPath=$HOME;; esac
set -- "$@" "$word"; done
"""


@pytest.fixture
def landing(project, monkeypatch):
    """`main` is checked out, with an edit and a staged file, and `work` is ahead of it."""
    monkeypatch.setattr("toolkit.git.stale_locks.HELD_SECONDS", 0)
    monkeypatch.setattr("toolkit.git.stale_locks.LONG_HELD_SECONDS", 0)
    project.commit(OLD)
    project.git("switch", "--quiet", "--create", "work")
    project.git("rm", "--quiet", "gone", "swap")
    project.commit(NEW, "Work")
    project.git("switch", "--quiet", "main")
    project.write({"other": "mine\n", "staged": "mine\n"})
    project.git("add", "staged")
    return project


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def wrap_git(project, prelude):
    script(project.scratch / "bin/git", f'{prelude}\nexec {GIT} "$@"')
    return {"PATH": f"{project.scratch / 'bin'}:{project.env['PATH']}"}


def is_killed(project, code, prelude, **variables):
    environment = project.env | wrap_git(project, prelude) | variables
    argv = [sys.executable, "-c", PROGRAM + code]
    ended = subprocess.run(argv, cwd=project.root, env=environment).returncode
    assert ended in (0, -signal.SIGKILL)
    for record in (project.root / ".git").glob(f"{RECORD}*"):  # Git dies just after its caller.
        with record.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH)
    return bool(ended)


def kill_while_writing(project, path):
    """By a filter, which git runs when it has removed the old file and not yet made the new."""
    once = f"mkdir {project.home}/killed 2>&- && kill -9 $VICTIMS; cat"
    project.git("config", "filter.kill.smudge", once)
    (project.root / ".git/info/attributes").write_text(f"/{path} filter=kill\n")
    return 'export VICTIMS="$PPID -$$"'


def kill_holding_locks(project, code):
    hook = '[ "$1" != prepared ] || kill -9 $VICTIMS'
    script(project.home / "reference-transaction", hook)
    assert is_killed(project, code, HOOKED)
    assert locks(project)


def locks(project):
    return sorted(path.name for path in (project.root / ".git").rglob("*.lock"))


def land(project):
    main = Repository.open(project.root)
    current_tip(main, "main")
    fast_forward(main, "main", main.tip_of("work"))


def assert_only_the_owners_work_is_left(project):
    assert project.git("status", "--porcelain").split("\n") == ["M other", "A  staged"]
    assert (project.read("other"), locks(project)) == ("mine\n", [])


def test_a_kill_before_any_git_command_of_a_landing_leaves_all_of_it_or_none(landing):
    start = landing.git("rev-parse", "main")
    for number in count(1):
        (landing.home / "calls").write_text("")
        if not is_killed(landing, LAND, COUNTING, KILL_AT=str(number)):
            break
        recover(Repository.open(landing.root))
        assert_only_the_owners_work_is_left(landing)
        if landing.git("rev-parse", "main") != start:
            break
    assert number > 10
    assert landing.git("rev-parse", "main") == landing.git("rev-parse", "work")


def test_files_that_were_half_written_are_landed_on_the_next_try(landing):
    assert is_killed(landing, LAND, kill_while_writing(landing, "z"))
    assert (landing.read("a"), "index.lock" in locks(landing)) == ("new\n", True)
    os.truncate(landing.root / "deep/er/b", 4096)
    land(landing)
    assert {name: landing.read(name) for name in NEW} == NEW
    assert_only_the_owners_work_is_left(landing)


@pytest.mark.parametrize("edit", ["new\nand mine\n", "ne"])
def test_what_the_owner_wrote_after_the_kill_is_kept(landing, edit):
    assert is_killed(landing, LAND, kill_while_writing(landing, "z"))
    landing.write({"a": edit})
    with pytest.raises(InTheWayError, match=r"overwritten: a$"):
        land(landing)
    assert (landing.read("a"), landing.read("z"), locks(landing)) == (edit, "old\n", [])


def test_a_lock_that_the_owner_has_taken_since_is_left(landing):
    assert is_killed(landing, LAND, kill_while_writing(landing, "z"))
    (landing.root / ".git/index.lock").unlink()
    (landing.root / ".git/index.lock").touch()
    with pytest.raises(GitError, match="is not Automata's"):
        land(landing)
    (landing.root / ".git/index.lock").unlink()
    land(landing)
    assert_only_the_owners_work_is_left(landing)


def test_an_ignored_file_is_not_overwritten(landing):
    (landing.root / ".git/info/exclude").write_text("deep\n")
    landing.write({"deep/er": "mine"})
    with pytest.raises(InTheWayError, match="deep/er"):
        land(landing)
    assert (landing.read("deep/er"), landing.read("a")) == ("mine", "old\n")


@pytest.mark.parametrize(
    "code",
    [
        LAND,
        "fast_forward(main, 'spare', main.tip_of('work'))",
        "main.keep(main.tree_of('work'), 'refs/automata/w/M-001/1')",
        "main.set_refs({'refs/heads/automata/M-001': None})",
        "main.run('branch', 'fresh')",
        "main.run('update-ref', 'HEAD', main.tip_of('work'))",
        "main.run('worktree', 'add', '-q', '--detach', str(main.root.with_name('M-002')))",
        "main.worktree(pathlib.Path('../M-001')).run('reset', '--quiet', '--mixed', 'HEAD^')",
    ],
)
def test_the_locks_of_a_killed_command_go_and_the_owners_stay(landing, code):
    landing.git("branch", "spare")
    landing.git("worktree", "add", "--quiet", "-b", "automata/M-001", "../M-001")
    kill_holding_locks(landing, code)
    (landing.root / ".git/refs/heads/work.lock").touch()
    recover(Repository.open(landing.root))
    assert locks(landing) == ["work.lock"]
    assert not is_killed(landing, code.replace("M-002", "M-003"), "")


@pytest.mark.slow
def test_a_fleet_that_is_killed_while_it_updates_main_lands_by_itself(project):
    project.model(always(bash("echo new > a; echo new > z")))
    project.env["AUTOMATA_LAND_BRANCH"] = "main"
    add(project, "z")
    prelude = kill_while_writing(project, "z")
    smudge = project.git("config", "filter.kill.smudge")
    project.git("config", "filter.kill.smudge", f"[ $PWD != {project.root} ] && exec cat; {smudge}")
    project.env |= wrap_git(project, prelude)
    project.automata("start", "--drain", timeout=40)
    assert (project.home / "killed").exists()
    assert (project.read("z"), project.git("status", "--porcelain")) == ("new\n", "")
    assert (project.git("rev-list", "--count", "main"), locks(project)) == ("2", [])
