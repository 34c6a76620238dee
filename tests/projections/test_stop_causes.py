"""Why a mission stopped, and what became of its work."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from automata.reporting import mission_text, status_text
from events.owner import (
    BudgetChanged,
    CancelRequested,
    FleetPaused,
    MissionQueued,
    MissionReverted,
    RequestOpened,
    RolledBack,
)
from projections.mission import Mission
from projections.rules.standing import dependents, undone
from projections.text.fleet_condition import holds
from projections.text.json_reports import mission_report
from projections.text.stop_causes import stop_cause
from tests.automata.history.simulation import SETTINGS, Script, Simulation


def stopped(script, **chosen):
    fleet = Simulation(plan=False, trigger=False, **chosen)
    fleet.queue(script)
    return fleet.run()


@pytest.mark.parametrize(
    ("script", "chosen", "kind", "words"),
    [
        (Script("a", (2,)), {}, "failing_tests", "2 tests still fail: tests/test_invoices.py"),
        (Script("a", (2,), denied_in=3), {}, "denial", "the guard denied Bash git push"),
        (Script("a", (2,), denied_in=1), {}, "failing_tests", "2 tests still fail"),
        (Script("a", weakened_in=1), {"max_loops": 1}, "weakened_tests", "test_rounding"),
        (Script("a", (2,)), {"budget_usd": 0.5}, "cap", "the cap is $0.50"),
    ],
)
def test_the_cause_is_what_kept_the_last_round_from_passing(script, chosen, kind, words):
    state = stopped(script, **chosen).state
    mission = state.missions["M-001"]
    assert mission_report(state, mission)["cause"]["kind"] == kind
    assert words in status_text(state)
    assert mission_text(state, mission).count(words) >= 1


def test_a_mission_behind_a_stopped_one_names_it_even_through_another():
    fleet = stopped(Script("a", (2,)))
    fleet.queue(Script("b"), depends_on=("M-001",))
    fleet.queue(Script("c"), depends_on=("M-002",))
    state = fleet.run().state
    first, second, third = state.missions.values()
    waits = "it waits for M-001, which has stopped (stagnated)"
    assert stop_cause(state, third) == ("dependency", waits)
    assert dependents(state, first) == [second, third]
    fleet.add("cli", CancelRequested("M-001"))
    fleet.run()
    assert stop_cause(state, first) is None
    assert stop_cause(state, second).text == "it depends on M-001, which was cancelled"


def test_undone_work_does_not_read_as_passed():
    fleet = stopped(Script("a"))
    fleet.add("cli", MissionReverted("M-001", "c"))
    for title in ("b", "c"):
        fleet.queue(Script(title), in_place=True)
        fleet.run()
    fleet.add("cli", RolledBack("M-002", 1, "target", "undo"))
    words = [line.split()[1] for line in status_text(fleet.state).split("\n") if line[:2] == "M-"]
    assert words == ["reverted", "rolled_back", "rolled_back"]
    fleet.add("cli", RolledBack("M-002", None, "undo", "redo"))
    assert [undone(fleet.state, m) for m in fleet.state.missions.values()] == ["reverted", "", ""]


def test_all_that_holds_the_fleet_is_named_and_the_gravest_first():
    fleet = stopped(Script("a"))
    assert not list(holds(fleet.state, fleet.now))
    fleet.add("cli", BudgetChanged(0.25), FleetPaused(), RequestOpened("R-001", "account", "401"))
    found = [hold.label for hold in holds(fleet.state, fleet.now)]
    assert found == ["Account trouble", "Paused", "Daily cap spent"]
    assert len(list(holds(fleet.state, fleet.now + 86400))) == 2


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.text("ab", min_size=1, max_size=60), min_size=1, max_size=30).map(" ".join))
def test_a_title_is_the_whole_line_or_ends_in_an_ellipsis(goal):
    title = Mission("M-001", MissionQueued("M-001", goal, SETTINGS), SETTINGS).title
    assert len(title) <= 80
    assert title == goal if len(goal) <= 80 else title[-1] == "…" and goal.startswith(title[:-1])
