"""The owner's commands on missions that have landed or stopped, given rightly and wrongly."""

import contextlib
import os
import pty

import pytest

from tests.e2e.hosts.cluster import add_mission, use_stand_in
from tests.support.project import CALC, Project


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    """M-001 has landed, and M-002 is exhausted. No fleet is up."""
    with contextlib.closing(Project(tmp_path_factory.mktemp("worked").resolve())) as project:
        project.commit(CALC)
        use_stand_in(project, project.scratch / "scripts")
        add_mission(project, r"printf '\033[2J\n' > 한글.txt", "test -f 한글.txt")
        add_mission(project, "true", "false", "--max-loops", "1")
        project.automata("start", "--drain", code=1)
        yield project


@pytest.mark.slow
def test_a_diff_is_exact_in_a_pipe_and_cannot_redraw_a_terminal(worked):
    piped = worked.automata("mission", "diff", "M-001").stdout
    assert piped.endswith("+++ b/한글.txt\n@@ -0,0 +1 @@\n+\x1b[2J\n")
    screen, terminal = pty.openpty()
    try:
        assert worked.spawn("mission", "diff", "M-001", stdout=terminal).wait(60) == 0
        assert rb"+\x1b[2J" in os.read(screen, 4096)
    finally:
        os.close(screen)
        os.close(terminal)


def test_an_empty_diff_is_explained_beside_the_output(worked):
    done = worked.automata("mission", "diff", "M-002")
    assert (done.stdout, "has changed nothing" in done.stderr) == ("", True)


def test_steering_a_stopped_mission_says_what_it_takes_to_be_heard(worked):
    assert "after `automata mission retry M-002`" in worked.automata("steer", "2", "Try").stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["rollback", "--mission", "M-001"], "`automata mission revert M-001` undoes it"),
        (["mission", "retry", "M-001"], "`automata mission add` queues a new one"),
        (["mission", "retry", "M-002", "--goal", ""], "keeps its goal"),
        # As from a shell variable that is not set. It must not mean the default target.
        (["rollback", "--mission", ""], "There is no mission"),
        (["budget", "none", "--mission", ""], "There is no mission"),
    ],
)
def test_a_refusal_says_what_to_do_instead(worked, arguments, said):
    assert said in worked.automata(*arguments, code=2).stderr
