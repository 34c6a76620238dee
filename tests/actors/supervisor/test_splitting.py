"""Missions that wait for open ones, and missions that are too large for one sitting."""

import pytest

from actors.runner.worker_prompts import describe_mission
from automata.history.audit import audit
from events.check_results import FullResult
from events.owner import BudgetChanged, CancelRequested, FleetResumed, Steered
from events.purpose import PurposeStated
from events.turns import TurnEnded, TurnStarted
from events.values import Report
from projections.rules.judging import citable_words
from projections.rules.owner_messages import Interface, answering
from tests.support.checks import checked
from tests.support.paper_fleet import Paper
from tests.support.planner_answers import beginning, mission, refill, ruling, sizing

GOAL = "Sync notes between devices. Use no new dependency."


def split(**settings):
    """The owner's M-001, which their M-002 needs, is split into M-003 and M-004."""
    fleet = Paper(**settings).begin()
    del fleet.routine["split"]
    fleet.queue(GOAL, criteria=("Conflicts are kept",))
    fleet.queue("Announce it", depends_on=("M-001",))
    assert (fleet.asked, fleet.running) == ("split", [])
    fleet.answer(sizing(M_001=["upload", "download"]))
    fleet.answer(sizing())
    return fleet, fleet.state.missions["M-001"]


def test_the_parts_go_first_then_the_whole_is_judged_and_only_then_its_dependents():
    fleet, whole = split()
    assert "M-003, M-004 go first" in fleet.told[-1]
    assert [fleet.work().title for _ in range(2)] == ["upload", "download"]
    assert (fleet.running, whole.queued.goal) == ([whole], GOAL)
    fleet.tell(checked("M-001", 1, 1, "baseline", exit_code=0))
    fleet.tell(TurnStarted("M-001", 2, 1, "s", True, "", {}), TurnEnded("M-001", 2, 1, "completed"))
    fleet.tell(checked("M-001", 3, 1, "full", True, exit_code=0))
    assert (whole.turn.role, fleet.running) == ("verifier", [whole])
    fleet.tell(TurnEnded("M-001", 4, 1, "completed", answer=ruling()))
    assert [fleet.work().id for _ in range(2)] == ["M-001", "M-002"]
    assert audit(fleet.events, len(fleet.events)).difference is None


def test_a_part_hears_the_owners_words_criteria_and_messages():
    fleet, _ = split()
    fleet.tell(Steered("M-001", "Use JSON"))
    part = fleet.state.missions["M-004"]
    told = describe_mission(part, str)
    assert all(words in told for words in ("Write download", GOAL, "Conflicts are kept"))
    assert [message.text for message in part.unheard] == ["Use JSON"]
    assert citable_words(part, FullResult()) == ["Use JSON", GOAL, "Conflicts are kept"]


def test_together_the_parts_spend_no_more_than_the_whole_could():
    fleet, whole = split(budget_usd=1.0, max_loops=9)
    fleet.work(usd=0.75)
    second = fleet.work(passes=False, usd=0.25)
    assert (second.outcome, second.turns.rounds, whole.lease.epoch) == ("over_budget", 1, 0)
    fleet.tell(*answering(fleet.state, fleet.state.requests["R-001"], "yes", Interface()).events)
    assert (second.outcome, second.settings.budget_usd, whole.settings.budget_usd) == (None, 2, 2)
    fleet.tell(BudgetChanged(1.5, "M-001"))
    assert second.settings.budget_usd == 1.5


def test_the_whole_takes_over_from_a_part_that_fails():
    fleet, whole = split()
    fleet.work(passes=False)
    assert (fleet.state.missions["M-004"].outcome, fleet.running) == ("cancelled", [whole])


def test_cancelling_the_whole_cancels_its_parts():
    fleet, _ = split()
    fleet.tell(CancelRequested("M-001"))
    assert {fleet.state.missions[name].outcome for name in ("M-003", "M-004")} == {"cancelled"}


def test_a_new_purpose_does_not_withdraw_the_parts_of_the_owners_mission():
    fleet, _ = split()
    fleet.tell(PurposeStated("Something else"))
    assert [fleet.work().title for _ in range(2)] == ["upload", "download"]


@pytest.mark.parametrize("said", [None, sizing(M_001=["one"]), sizing(M_009=["a", "b"])])
def test_without_a_usable_split_a_mission_goes_ahead_as_it_is(said):
    fleet = Paper().begin()
    del fleet.routine["split"]
    fleet.queue(GOAL)
    fleet.answer(said)
    assert ([each.id for each in fleet.running], fleet.asked) == (["M-001"], None)


def test_the_planner_may_mark_a_mission_of_its_own_as_too_large():
    fleet = Paper()
    fleet.routine["split"] = sizing(M_001=["read", "write"])
    fleet.tell(PurposeStated("Keep my notes"))
    fleet.answer(beginning(mission("storage") | {"too_large": True}, mission("tags")))
    assert [fleet.work().title for _ in range(2)] == ["read", "write"]
    assert fleet.running[0].title == "storage"


def test_a_new_mission_can_wait_for_an_open_one_and_the_planner_is_not_paid_again_for_it():
    fleet = Paper().begin("aa")
    fleet.work(passes=False, report=Report("question", detail="Which?"))
    waiting = [mission(name) | {"waits_for": ["m-001", "M-404"]} for name in ("bb", "cc", "dd")]
    fleet.answer(refill(*waiting))
    assert fleet.state.missions["M-002"].queued.depends_on == ("M-001",)
    assert (fleet.asked, fleet.running) == (None, [])


def test_what_needs_a_repeat_waits_for_the_original_and_what_needs_a_failure_is_left_out():
    fleet = Paper(workers=2).begin("aa", "bb")
    fleet.work(passes=False)
    doomed = mission("dd") | {"waits_for": ["M-001"]}
    fleet.answer(refill(mission("bb"), mission("cc", after=[1]), doomed))
    added = list(fleet.state.listed_missions())[2:]
    assert [(each.title, each.queued.depends_on) for each in added] == [("cc", ("M-002",))]


@pytest.mark.parametrize("news", ["end", "cancel", "resume"])
def test_a_planner_that_gave_fewer_than_three_is_asked_again_only_with_news(news):
    fleet = Paper(workers=4).begin("aa", "bb")
    fleet.restart()
    assert (len(fleet.running), fleet.asked) == (2, None)
    if news == "end":
        fleet.work()
    else:
        fleet.tell(CancelRequested("M-001") if news == "cancel" else FleetResumed())
    assert fleet.asked == "refill"
