"""`automata stop` ends the spending of a `run`, with or without a fleet."""

import pytest

from tests.support.project import BARE, wait_for
from tests.support.script import always, bash


@pytest.mark.parametrize("with_fleet", [False, True])
def test_stop_interrupts_a_run_and_leaves_nothing_that_spends(project, with_fleet):
    project.model(always(bash("sleep 0.2"), repeat=True))
    if with_fleet:
        project.spawn("start")
        wait_for(lambda: project.events("supervisor_started"))
    run = project.spawn(*project.run_arguments(*BARE))
    wait_for(project.requests)
    assert project.automata("stop").stdout == "Stopped.\n"
    made = len(project.requests())
    assert run.wait(30) == 130
    project.assert_nothing_left()
    assert len(project.requests()) == made
    assert project.missions()["M-001"]["outcome"] is None
