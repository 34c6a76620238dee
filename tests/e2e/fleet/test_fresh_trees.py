"""What the owner is told about a worktree, which lacks all that is not committed."""

import pytest

from automata.preflight.worktree import require_check_in_worktree, worktree_notes
from automata.workspace import Workspace
from events.settings import Settings
from tests.support.project import BARE, FIX, UNITTEST
from tests.support.script import always, bash, when
from toolkit.errors import SetupError

IGNORES = {".gitignore": ".env*\nnode_modules\n.venv\n", "my web/package.json": "{}"}


def in_subfolder(project, files):
    project.commit(IGNORES)
    project.write(files)
    return Workspace(project.root, project.root / ".git", project.root / "my web")


def test_a_check_that_runs_an_uncommitted_script_is_refused(project):
    workspace = in_subfolder(project, {"my web/check.sh": ""})
    with pytest.raises(SetupError, match=r"needs my web/check\.sh, which is not committed"):
        require_check_in_worktree(workspace, Settings(test="sh check.sh"))


def test_env_files_and_what_variables_name_are_pointed_out_until_copied(project, monkeypatch):
    names = (".env", "my web/.env.test", ".env.production", "rates.db")
    workspace = in_subfolder(project, dict.fromkeys(names, ""))
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{project.root}/rates.db")
    (files,) = worktree_notes(workspace, Settings(copy_files=("data",)))
    assert 'copy_files = ["data", ".env", "my web/.env.test", "rates.db"]' in files
    provided = Settings(copy_files=(".env", "*/.env.*", "*.db"))
    assert not worktree_notes(workspace, provided)


@pytest.mark.slow
def test_the_queue_says_what_to_do_at_each_step(project):
    project.commit(IGNORES)
    project.write({".env": "A=1"})
    project.model(when("Fix add", bash(FIX)), always(bash("echo >> calc.py")))
    add = ("mission", "add", "--test", UNITTEST, "--max-loops", "1", *BARE, "--goal")
    queued = project.automata(*add, "Dither")
    assert queued.stdout == "M-001\n"
    assert 'copy_files = [".env"]' in queued.stderr
    assert "`automata start --drain`" in queued.stderr
    project.automata(*add, "Fix add")

    drained = project.automata("start", "--drain", code=1).stderr
    assert "`git merge automata/landed`" in drained
    assert "M-001 exhausted. Next: `automata mission retry M-001`" in drained

    project.automata("mission", "revert", "M-002")
    assert "Its change was reverted." in project.automata("status").stdout


@pytest.mark.slow
def test_a_retry_gets_the_files_that_its_worktree_lacked_and_keeps_the_work(project):
    project.commit(IGNORES)
    project.write({".env": "A=1"})
    project.model(always(bash("echo 1 >> work")))
    check = "test -f .env -a -f prepared -a -f work"
    project.automata("mission", "add", "--test", check, "--max-loops", "1", *BARE, "--goal", "Go")
    project.automata("start", "--drain", code=1)
    (worktree,) = project.scratch.glob("state/workspaces/*/worktrees/M-001")
    (worktree / "by-the-owner").touch()

    project.write({".automata/config.toml": 'copy_files = [".env"]\nprepare = "touch prepared"'})
    project.automata("mission", "retry", "M-001", "--max-loops", "2")
    assert "landed on automata/landed as" in project.automata("start", "--drain").stderr
    landed = set(project.git("ls-tree", "--name-only", "automata/landed").split())
    assert {"work", "by-the-owner", ".env"} & landed == {"work", "by-the-owner"}
    assert len(project.prompts()) == 1
