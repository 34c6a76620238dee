import random

import pytest
from msgspec.structs import replace

from automata.history.audit import audit
from events.check_results import FullResult
from events.missions import MissionEnded
from events.owner import CancelRequested
from events.system import Unreadable
from events.values import Report
from projections.rules.queue import cancellation
from projections.text.wording import render
from tests.automata.history.simulation import Script, Simulation, random_script
from toolkit.secrets.redaction import redact


def difference(events):
    return audit(events, until=len(events)).difference


def altered(events, kind, **changes):
    event = next(event for event in events if event.type == kind)
    return event.seq, [replace(each, **changes) if each is event else each for each in events]


@pytest.fixture(scope="module")
def events():
    rng, fleet = random.Random(1), Simulation(workers=3, budget_usd=3.0)
    for _ in range(8):
        fleet.queue(random_script(rng))
    return fleet.run().events


def test_an_honest_log_verifies_even_up_to_the_middle_of_a_decision(events):
    inside = next(event.seq for event in events if event.type == "request_opened") - 1
    assert (events[inside - 1].type, events[inside].actor) == ("mission_ended", "supervisor")
    assert audit(events, until=inside).difference is None
    assert difference(events) is None
    assert audit(events, until=len(events)).decisions > audit(events, until=inside).decisions > 0


def test_the_first_altered_decision_is_named_with_its_field(events):
    seq, forged = altered(events, "check_requested", command="true")
    assert difference(forged).seq == seq
    assert "check_requested with command 'true'" in difference(forged).what
    assert audit(forged, until=seq - 1).difference is None


def test_a_pass_after_a_red_check_is_caught():
    fleet = Simulation(plan=False, trigger=False)
    fleet.queue(Script("a"))
    forged = [
        replace(e, result=replace(e.result, green=False))
        if isinstance(getattr(e, "result", None), FullResult)
        else e
        for e in fleet.run().events
    ]
    found = difference(forged)
    assert forged[found.seq - 1].type == "landing_requested"
    assert "The rules give: turn_requested M-001 act" in found.what


def test_an_unreadable_entry_is_named(events):
    damaged = [*events[:9], Unreadable("truncated", "{", seq=10), *events[10:]]
    assert difference(damaged).seq == 10


@pytest.mark.parametrize("secret", ["no database", "database"])
def test_what_was_redacted_on_its_way_into_the_log_is_no_difference(secret):
    fleet = Simulation(scrub=lambda text: redact(text, [secret]))
    fleet.queue(Script("a", (1,), reports={1: Report("environment", "", "no database")}))
    fleet.queue(Script("b", (1,)))
    assert any("[redacted]" in render(getattr(event, "reason", "")) for event in fleet.run().events)
    assert difference(fleet.events) is None


def test_a_blank_hides_nothing_beside_it(events):
    seq, forged = altered(events, "check_requested", command="[redacted] and more")
    assert difference(forged).seq == seq


def test_the_owner_may_end_a_mission_only_by_cancelling_it():
    fleet = Simulation()
    first, second = fleet.queue(Script("a")), fleet.queue(Script("b"))
    fleet.run(lambda: fleet.state.missions[first].effect.turn_live)
    fleet.add("cli", CancelRequested(first))
    fleet.add("cli", *cancellation(fleet.state.missions[first]))
    assert difference(fleet.run().events) is None
    fleet.add("cli", MissionEnded(second, "passed", "trust me"))
    assert difference(fleet.events).seq == len(fleet.events)


def under_first_rules(events):
    return altered(altered(events, "log_created", format=1)[1], "supervisor_started", rules=0)[1]


def test_a_decision_that_earlier_rules_made_otherwise_is_reported_and_is_no_difference(events):
    seq, earlier = altered(under_first_rules(events), "turn_requested", task="think")
    result = audit(earlier, until=len(earlier))
    assert (result.difference, result.decisions, len(result.now_otherwise)) == (None, 0, 1)
    assert result.now_otherwise[0] <= seq
    assert result.under_other_rules == audit(events, until=len(events)).decisions


def test_after_an_upgrade_the_decisions_are_held_to_todays_rules():
    fleet = Simulation()
    fleet.queue(Script("a"))
    before = len(fleet.run().events)
    fleet.add("supervisor", fleet.state.supervisor, cause=0)
    fleet.queue(Script("b"))
    events = under_first_rules(fleet.run().events)
    result = audit(events, until=len(events))
    assert result.decisions == result.under_other_rules > 0
    seq, forged = altered(events[before:], "check_requested", command="true")
    assert difference(events[:before] + forged).seq == seq


def test_a_log_of_todays_format_cannot_claim_the_first_rules(events):
    seq, forged = altered(events, "supervisor_started", rules=0)
    assert difference(forged).seq == seq


@pytest.mark.parametrize(
    ("in_place", "kind", "changes", "broken"),
    [
        (True, "mission_ended", {"outcome": "passed"}, "passed without a green check"),
        (False, "mission_ended", {"outcome": "passed"}, "passed without having landed"),
        (False, "spent", {"usd": 10.0}, "a turn when its cap was spent"),
        (False, "turn_requested", {"mission": "M-009"}, "M-009 was not under way"),
    ],
)
def test_what_no_rules_allow_fails_under_earlier_rules_too(in_place, kind, changes, broken):
    fleet = Simulation(plan=False)
    fleet.queue(Script("a", (1,)), in_place=in_place)
    _, forged = altered(under_first_rules(fleet.run().events), kind, **changes)
    assert broken in difference(forged).what


def test_landing_an_unchecked_tree_fails_under_earlier_rules_too(events):
    seq, forged = altered(under_first_rules(events), "landing_requested", tree="another")
    assert difference(forged).seq == seq
