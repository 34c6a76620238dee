import random

import pytest
from msgspec.structs import replace

from automata.history.audit import audit
from events.missions import MissionEnded
from events.owner import CancelRequested
from events.system import Unreadable
from events.values import Report
from projections.rules.queue import cancellation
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
    seq, forged = altered(events, "mission_ended", reason="I say so")
    assert difference(forged).seq == seq
    assert "mission_ended with reason 'I say so'" in difference(forged).what
    assert audit(forged, until=seq - 1).difference is None


def test_a_pass_after_a_red_check_is_caught():
    fleet = Simulation(plan=False, trigger=False)
    fleet.queue(Script("a"))
    forged = [replace(e, green=False) if hasattr(e, "green") else e for e in fleet.run().events]
    found = difference(forged)
    assert forged[found.seq - 1].type == "landing_requested"
    assert "The rules give: turn_requested M-001 act" in found.what


def test_an_unreadable_entry_is_named(events):
    damaged = [*events[:9], Unreadable("truncated", "{", seq=10), *events[10:]]
    assert difference(damaged).seq == 10


@pytest.mark.parametrize("secret", ["environment needs", "the same failure"])
def test_what_was_redacted_on_its_way_into_the_log_is_no_difference(secret):
    fleet = Simulation(scrub=lambda text: redact(text, [secret]))
    fleet.queue(Script("a", (1,), reports={1: Report("environment", "", "no database")}))
    fleet.queue(Script("b", (1,)))
    assert any("[redacted]" in getattr(event, "reason", "") for event in fleet.run().events)
    assert difference(fleet.events) is None


def test_a_blank_hides_nothing_beside_it(events):
    seq, forged = altered(events, "mission_ended", reason="[redacted] and more")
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
