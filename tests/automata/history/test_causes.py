import random

from automata.history.causes import chain
from automata.history.indexed_log import IndexedLog
from events.base import Event, mission_of
from events.owner import FleetPaused, FleetResumed, RequestAnswered, Steered
from events.system import ActorFailed
from events.turns import ToolCalled, TurnEnded
from events.values import Report
from projections.text.describe import log_line
from projections.text.outlook import blockers
from tests.automata.history.simulation import Script, Simulation, random_script


def story(fleet, name):
    return [
        link.text
        for link in chain(IndexedLog.holding(fleet.events), fleet.state.missions[name].ended)
    ]


def test_a_stagnated_missions_chain_holds_its_own_rounds_and_none_of_its_neighbours():
    fleet = Simulation(plan=False, stagnation=2, workers=2)
    fleet.queue(Script("Fix totals", (1,)))
    fleet.queue(Script("Another", (5, 0)))
    red = "The check was red: 119 passed, 1 failed, 0 skipped: tests/test_invoices.py::test_case_0."
    assert story(fleet.run(), "M-001") == [
        'You asked for "Fix totals"',
        "Before any work, the test command exited 0 (120 passed, 0 failed, 0 skipped).",
        "So the agent was set to work, in round 1.",
        'The agent reported it was done: "I made the change."',
        red,
        "So the failure went back to the agent, in round 2, with a warning that it was stuck.",
        'The agent reported it was done: "I made the change."',
        red,
        "So M-001 ended as stagnated: the same failure came 2 times running.",
    ]


def test_a_pause_an_answer_and_a_dependency_are_joined_in_from_outside():
    fleet = Simulation(plan=False, trigger=False)
    first = fleet.queue(Script("first"))
    asking = Script("second", (1, 0), reports={1: Report("question", "", "Which rate?")})
    second = fleet.queue(asking, depends_on=(first,))
    assert list(blockers(fleet.state, fleet.state.missions[second], True)) == [
        "It cannot start until M-001 has passed."
    ]
    fleet.run(lambda: fleet.state.missions[second].effect.turn_live).add("cli", FleetPaused())
    fleet.run().add("cli", FleetResumed())
    fleet.run().add("cli", RequestAnswered("R-001", "The daily one"))
    told = iter(story(fleet.run(), second))
    for expected in (
        "M-001 ended as passed: the check passed.",
        "You paused the fleet.",
        "You let the fleet carry on.",
        "So round 1 went on.",
        "So you were asked (R-001): Which rate?",
        'R-001 was answered by you: "The daily one"',
        "So M-002 ended as passed: the check passed.",
    ):
        assert expected in told  # In this order.


def test_a_result_from_an_older_lease_is_said_to_be_refused():
    fleet = Simulation()
    name = fleet.queue(Script("a"))
    fleet.run().add("runner@studio", TurnEnded(name, 2, 1, "completed"))
    assert "refused" in chain(IndexedLog.holding(fleet.events), fleet.events[-1])[-1].text


def test_every_event_has_a_chain_that_is_in_order_and_ends_at_it():
    rng, fleet = random.Random(3), Simulation(workers=2, budget_usd=2.0, verify_spec=True)
    for _ in range(4):
        fleet.add("cli", Steered(fleet.queue(random_script(rng)), "Mind the tax"))
    for event in fleet.run().events:
        numbers = [link.seq for link in chain(IndexedLog.holding(fleet.events), event)]
        assert numbers == sorted(set(numbers))
        assert numbers[-1] == event.seq
        if name := mission_of(event):
            assert numbers[0] == fleet.state.missions[name].queued.seq


def test_a_type_with_no_sentence_shows_its_fields_on_one_line():
    class Novel(Event, frozen=True, tag="novel"):
        text: str
        sizes: tuple[int, ...]

    line = log_line(Novel("two\nlines", (1, 2), seq=7))
    assert line.split()[3:] == ["-", "novel", "text:", "two", "lines,", "sizes:", "[1,2]"]


def test_a_command_reads_in_the_log_as_it_was_given():
    called = ToolCalled("M-001", "call", "Bash", "key", "while :; do make; done")
    assert log_line(called).endswith("Bash while :; do make; done")


def test_a_chain_of_failures_about_failures_may_be_any_length():
    fleet = Simulation()
    for _ in range(1500):
        fleet.add("analyzer", ActorFailed(fleet.state.seq, "again"))
    assert len(chain(IndexedLog.holding(fleet.events), fleet.events[-1])) == 1501
