"""What the owner is told while a run goes on, and afterwards."""

import sys

from tests.support.project import BARE, FIX
from tests.support.script import always, bash


def test_a_missing_login_is_told_once_and_a_green_baseline_is_not_called_red(project):
    project.model(always(bash(FIX)))
    del project.env["ANTHROPIC_API_KEY"]
    result = project.run(test="true", expect="blocked")
    assert result["stderr"].count("Run `claude` and /login") == 1
    assert result["evidence"] == ["only the baseline check ran: exit 0"]


def test_a_baseline_that_crashes_shows_why_and_a_rollback_shows_in_the_status(project):
    project.commit({"manage.py": "import os\nos.environ['SECRET_KEY']\n"})
    project.model(always(bash("echo > manage.py")))
    result = project.run(*BARE, test=f"{sys.executable} manage.py")
    assert "its last line: KeyError: 'SECRET_KEY'" in result["stderr"]
    project.automata("rollback")
    assert "was rolled back" in project.automata("status").stdout
    project.automata("rollback", "--undo")
    assert "was rolled back" not in project.automata("status").stdout
