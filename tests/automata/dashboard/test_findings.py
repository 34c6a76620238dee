"""What the page makes of changed tests, selected runs, parts, improvements and GitHub's trouble."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from automata.dashboard.condition import condition
from automata.dashboard.overview import event_line
from automata.dashboard.review import possible_actions
from automata.dashboard.rows import mission_row
from automata.dashboard.timeline import chapters
from automata.dashboard.trends import failing_by_round
from events.causes.edits import ChangedWords
from events.causes.planning import UndoneByOwner
from events.causes.pulls import Comment
from events.check_results import ChangeFacts, FullResult
from events.missions import MissionEnded
from events.owner import MissionQueued, PlannerTask
from events.proposals import Change
from events.pulls import FeedbackReceived, GitHubTroubleChanged
from events.purpose import ChangeCommitted, ChangeProposed, TrialJudged
from projections.evolve import replayed
from projections.text.digest import needing_owner
from projections.text.stop_causes import stop_cause
from tests.automata.dashboard.night import MARKUP
from tests.automata.dashboard.support import card, serve
from tests.automata.history.simulation import Script, Simulation


def bare(**settings):
    return Simulation(plan=False, trigger=False, **settings)


def with_a_changed_test(failing, fact, **found):
    """The events of one round that changed a test, and its check."""
    fleet = bare(max_loops=1)
    fleet.queue(Script("a", (failing,), weakened_in=1))
    events = fleet.run().events
    (event,) = (each for each in events if isinstance(getattr(each, "result", 0), FullResult))
    found |= {"change_facts": ChangeFacts((fact,)), "otherwise_green": not failing}
    events[event.seq - 1] = replace(event, result=replace(event.result, **found))
    return events, events[event.seq - 1]


@pytest.mark.parametrize(("fact", "is_open"), [("old_fails", True), ("narrowed", False)])
def test_a_round_that_awaits_the_judge_is_not_drawn_red(fact, is_open):
    told = chapters(with_a_changed_test(0, fact)[0])
    assert told[-1].awaits_ruling == is_open
    assert [each["green"] for each in failing_by_round(told)] == [is_open]


@pytest.mark.parametrize(
    ("fact", "cause"), [("old_unknown", "failing_tests"), ("narrowed", "weakened_tests")]
)
def test_beside_a_failure_a_change_that_no_judge_has_seen_is_not_called_a_weakening(fact, cause):
    events, check = with_a_changed_test(2, fact)
    state = replayed(events)
    assert stop_cause(state, state.missions["M-001"]).kind == cause
    assert ("weakened" in event_line(check)["text"]) == (cause == "weakened_tests")


def test_a_check_of_selected_tests_claims_no_more_than_it_saw():
    events, check = with_a_changed_test(2, "old_unknown", runs=0)
    state = replayed(events)
    assert stop_cause(state, state.missions["M-001"]).text.startswith("at least 2 tests")
    assert event_line(check)["text"] == "check: red, 2 tests failing of those selected"
    assert [e["selected"] for e in chapters(events)[-1].entries if e["kind"] == "check"] == [True]


def test_parts_count_against_one_cap_and_one_that_was_taken_over_needs_nobody():
    fleet = bare()
    whole = fleet.queue(Script("All of it"))
    part = fleet.queue(Script("Half of it", (2,)), part_of=whole)
    state = fleet.run().state
    assert [state.missions[name].outcome for name in (whole, part)] == ["passed", "stagnated"]
    assert needing_owner(state, fleet.now, running=True) == []
    row = mission_row(state, state.missions[whole], running=True)
    assert row["cost_usd"] < row["usd_against_cap"] == state.cost.total_usd


def test_a_start_is_offered_for_the_missions_that_it_would_take_further():
    fleet = bare()
    stuck = fleet.queue(Script("a", (2,)))
    fleet.queue(Script("b"), depends_on=(stuck,))
    sent_back = fleet.queue(Script("c"))
    fleet.run().state.missions[sent_back].settings = replace(fleet.settings, deliver="branch")

    def startable(running=False):
        return condition(fleet.state, fleet.now, running=running, is_export=False).startable

    assert startable() == ()
    fleet.add("cli", FeedbackReceived(sent_back, (Comment("", "The owner", "Again"),)))
    new = fleet.queue(Script("d"))
    assert (startable(), startable(running=True)) == ((sent_back, new), ())


def improved():
    fleet, task = bare(), {"source": "planner", "planner_task": PlannerTask("improve")}
    change = Change("claude_md", "", MARKUP, "Missions look for the helpers.")
    fleet.add(
        "supervisor",
        MissionQueued("I-001", "Helpers are hard to find", fleet.settings, **task),
        MissionEnded("I-001", "passed", "answered"),
        ChangeProposed("I-001", change, words=ChangedWords(("Look around.",), (MARKUP,))),
        ChangeCommitted("I-001", "c"),
    )
    return fleet


def test_an_improvement_reads_as_what_became_of_it_and_can_be_reverted_while_in_force():
    fleet = improved()
    state, session = fleet.state, fleet.state.missions["I-001"]
    assert mission_row(state, session, running=True)["state"] == "trial"
    assert possible_actions(state, session, running=True) == ["undo_improvement"]
    fleet.add("cli", TrialJudged("I-001", False, UndoneByOwner()))
    assert condition(state, fleet.now, running=False, is_export=False).startable == ("I-001",)
    fleet.add("checker", ChangeCommitted("I-001", "d", undo=True))
    assert mission_row(state, session, running=True)["state"] == "reverted"
    assert possible_actions(state, session, running=True) == []


@pytest.mark.slow
def test_githubs_trouble_and_an_improvements_words_are_on_the_page(empty, page):
    fleet = improved()
    fleet.add("notifier", GitHubTroubleChanged("The login has expired.", needs_owner=True))
    link = serve(empty, "--from", str(fleet.write(empty.scratch / "night.jsonl")))
    page.goto(link)
    expect(page.locator(".facts")).to_contain_text("1 thing needs you")
    expect(card(page, "Needs you")).to_contain_text("The login has expired.")
    card(page, "Changes to how the fleet works").get_by_text("Helpers are hard").click()
    words = card(page, "A change to how the fleet works").locator("pre")
    expect(words).to_have_text(["Look around.", MARKUP])
