"""Automata's own trouble is retried, uses no round, and ends in the inbox and not in a failure."""

import pytest

from actors.checker.failures import failure_events
from actors.supervisor.decide import decide
from actors.supervisor.mission import course
from actors.supervisor.mission.faults import PAUSES
from events.checks import CheckRequested, LandingRequested
from events.owner import CancelRequested, RequestAnswered
from events.turns import TurnEnded, TurnStarted
from projections.text.wording import render
from tests.e2e.fleet.test_queue import add
from tests.support.checks import checked
from tests.support.paper_fleet import Paper
from tests.support.script import always, bash
from tests.toolkit.git.test_killed_git import wrap_git
from toolkit.errors import SetupError
from toolkit.git.command import GitError
from toolkit.integrity.weakening import Weakening

STEPS = ("baseline", "turn", "check", "landing")


def step_of(mission):
    return mission.id, mission.effect.step, mission.lease.epoch


def waiting_for(step):
    fleet = Paper()
    mission = fleet.state.missions[fleet.queue()]
    for done in STEPS[: STEPS.index(step)]:
        if done == "turn":
            started = TurnStarted(*step_of(mission), "s", True, "", {})
            fleet.tell(started, TurnEnded(*step_of(mission), "completed"))
        else:
            fleet.tell(
                checked(*step_of(mission), mission.effect.pending.kind, green=done == "check")
            )
    return fleet, mission


def break_step(fleet, mission):
    if not mission.turn:
        fleet.tell(*failure_events(mission.effect.pending, BrokenPipeError("Broken pipe")))
        return
    fleet.tell(TurnEnded(*step_of(mission), "lost", "Broken pipe", fault="internal"))
    if mission.effect.pending:  # What the turn may have left is checked first.
        fleet.tell(checked(*step_of(mission), "full"))


@pytest.mark.parametrize("step", STEPS)
def test_a_step_is_tried_again_after_each_pause_and_then_an_answer_carries_on(step):
    fleet, mission = waiting_for(step)
    kind = type(mission.effect.pending)
    for pause in PAUSES:
        break_step(fleet, mission)
        fleet.now += pause - 0.5
        fleet.tell()
        assert (mission.effect.pending, mission.outcome) == (None, None)
        fleet.now += 0.5
        fleet.tell()
        assert type(mission.effect.pending) is kind
    break_step(fleet, mission)
    (request,) = fleet.state.requests.values()
    assert (mission.outcome, request.kind) == ("blocked", "fault")
    assert "Broken pipe" in render(request.text)
    fleet.tell(RequestAnswered(request.request, "try again"))
    if step == "turn":
        fleet.tell(checked(*step_of(mission), "full"))
    assert (fleet.work().outcome, mission.turns.rounds) == ("passed", 1)


def test_trouble_that_passes_is_forgotten():
    fleet, mission = waiting_for("check")
    for _ in range(2):
        for pause in PAUSES:
            break_step(fleet, mission)
            fleet.now += pause
            fleet.tell()
        if isinstance(mission.effect.pending, CheckRequested):
            fleet.tell(checked(*step_of(mission), "full", green=True))
    assert isinstance(mission.effect.pending, LandingRequested)


def test_what_the_agent_weakened_is_still_its_doing_after_a_retry():
    fleet, mission = waiting_for("check")
    break_step(fleet, mission)
    fleet.now += PAUSES[0]
    fleet.tell()
    weakened = (Weakening("test_a.py", "test_a", "deleted"),)
    changed = {"test_a.py": "M"}
    fleet.tell(checked(*step_of(mission), "full", weakenings=weakened, touched=changed))
    assert (mission.outcome, fleet.state.requests) == ("exhausted", {})


@pytest.mark.parametrize(
    ("error", "fault"),
    [(KeyError("x"), "internal"), (GitError("killed"), "internal"), (SetupError("no npm"), "")],
)
def test_only_a_set_up_error_is_the_projects(error, fault):
    assert (
        failure_events(CheckRequested("M-001", 1, 1, "full", "", 1), error)[-1].result.fault
        == fault
    )


def test_an_error_in_a_decision_parks_the_mission_once_and_it_can_be_cancelled(monkeypatch):
    fleet, mission = waiting_for("check")
    monkeypatch.setattr(course, "next_step", lambda *_: 1 / 0)
    fleet.add(*decide(fleet.state, 0))
    (request,) = fleet.state.requests.values()
    assert (mission.outcome, decide(fleet.state, 0)) == ("blocked", [])
    assert "ZeroDivisionError" in render(request.text)
    fleet.add(CancelRequested(mission.id))
    fleet.add(*decide(fleet.state, 0))
    assert mission.outcome == "cancelled"


@pytest.mark.slow
def test_a_git_that_is_killed_in_a_check_and_in_a_landing_costs_no_round(project):
    once = 'case "$*" in *"{0}"*) mkdir "$HOME/{1}" 2>&- && kill -9 $$;; esac'
    places = {"M-001 write-tree": "check", "Checked by:": "landing"}
    project.model(always(bash("touch aa")))
    add(project, "aa")
    project.env |= wrap_git(project, "\n".join(once.format(*each) for each in places.items()))
    project.automata("start", "--drain")
    assert [check["fault"] for check in project.checks() if "fault" in check] == ["internal"]
    assert [event["type"] for event in project.events() if event.get("fault")] == [
        "check_finished",
        "landing_finished",
    ]
    assert project.missions()["M-001"]["rounds"] == 1
    project.automata("replay", "--verify")
