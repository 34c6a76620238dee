"""In a workspace with no check, the first plan proposes one."""

from msgspec.structs import replace

from events.purpose import PurposeStated
from projections.text.planner_record import for_planner
from tests.support.paper_fleet import Paper
from tests.support.planner_answers import beginning, mission, refill


def proposing(*missions, **settings):
    fleet = Paper(test="", **settings)
    fleet.tell(PurposeStated("Keep my notes"))
    fleet.answer(beginning(*missions))
    return fleet


def test_the_first_missions_check_is_everyones_and_the_workspaces_once_it_has_passed():
    fleet = proposing(mission("One", "pytest"), mission("Two"), mission("Three", "ls"), workers=3)
    assert [each.id for each in fleet.running] == ["M-001"]
    assert any("proposes `pytest` as the check" in told for told in fleet.told)
    assert (fleet.asked, fleet.state.settings.test) == (None, "")
    fleet.work()
    checks = [(each.settings.test, each.added_check) for each in fleet.running]
    assert checks == [("pytest", ""), ("pytest", "ls")]
    fleet.restart()
    assert fleet.state.settings.test == "pytest"
    fleet.settings = replace(fleet.settings, test="make check")
    fleet.restart()
    assert fleet.state.settings.test == "make check"


def test_a_check_that_no_mission_passed_is_proposed_anew():
    fleet = proposing(mission("One", "pytest"), workers=2)
    assert fleet.asked is None
    fleet.work(passes=False)
    assert "none yet" in for_planner(fleet.state)["check"]
    fleet.answer(refill(mission("Two", "make test")))
    fleet.work()
    assert fleet.state.settings.test == "make test"


def test_a_plan_with_no_usable_check_queues_nothing_and_is_told_why_once():
    fleet = Paper(test="")
    fleet.tell(PurposeStated("Keep my notes"))
    fleet.answer(beginning(mission("One", "true")), objections={"true": "it cannot fail"})
    assert "`true` cannot be the check: it cannot fail" in for_planner(fleet.state)["check"]
    fleet.answer(beginning(mission("One")))
    assert (fleet.asked, list(fleet.state.listed_missions())) == (None, [])
    assert "it proposed no check" in fleet.told[-1]
