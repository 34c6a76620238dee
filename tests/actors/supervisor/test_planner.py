"""When the planner is asked, and what becomes of its answers."""

import random
import subprocess
from types import SimpleNamespace

import msgspec
import pytest

from actors.runner.worker_prompts import lasting_context
from actors.runtime.views.snapshots import decode_state, encode_state
from actors.supervisor.purpose.enqueuing import gist
from automata.history.audit import audit
from events.owner import CancelRequested, FleetPaused, FleetResumed, RequestAnswered
from events.purpose import PurposeStated
from events.values import Report
from projections.evolve import replayed
from projections.text.json_reports import health_report, purpose_report
from tests.support.paper_fleet import Paper
from tests.support.planner_answers import beginning, change, mission, refill, retrospect
from toolkit.shell.joining import both_must_pass

QUESTION = Report("question", detail="Which?")


def titles(fleet):
    return [each.title for each in fleet.state.listed_missions()]


def test_without_a_purpose_or_with_drain_nothing_is_planned():
    fleet = Paper()
    assert not fleet.asked
    fleet.restart(drain=True)
    fleet.tell(PurposeStated("Keep my notes"))
    fleet.meet_friction()
    assert not fleet.asked
    fleet.restart()
    assert fleet.asked == "purpose"


def test_the_owners_missions_come_first_and_an_empty_queue_is_refilled_without_duplicates():
    fleet = Paper().begin("Add an index", "Add tags", "Add search", "A fourth")
    fleet.queue("The owner's")
    assert [fleet.work().title for _ in range(4)] == [
        "Add an index",
        "The owner's",
        "Add tags",
        "Add search",
    ]
    fleet.answer(refill(mission("add the TAG."), mission("Export"), mission("Exports")))
    assert titles(fleet)[4:] == ["Export"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("CSV to JSON", "JSON to CSV"),
        ("Part 1", "Part 2"),
        ("Bind C", "Bind C++"),
        ("日本", "中国"),
    ],
)
def test_missions_that_only_look_alike_are_not_duplicates(one, other):
    assert gist(one) != gist(other)


def test_with_nothing_worth_doing_it_idles_through_time_and_restarts_until_there_is_news():
    fleet = Paper().begin()
    fleet.now += 400 * 86400
    fleet.restart()
    assert (fleet.asked, len(fleet.state.missions)) == (None, 1)
    fleet.queue()
    fleet.work()
    fleet.answer(refill(reason="All is well"))
    assert (fleet.asked, fleet.told[-1]) == (None, "The planner is idle, at no cost: All is well")
    fleet.tell(FleetResumed())
    assert fleet.asked == "refill"


def test_a_planner_that_gives_nothing_usable_is_asked_twice_and_an_unscreened_answer_is_unusable():
    fleet = Paper()
    fleet.tell(PurposeStated("Keep my notes"))
    fleet.answer({"purpose": 7})
    fleet.answer(beginning(mission("aa", "git push")), screened=False)
    assert (fleet.asked, titles(fleet)) == (None, [])
    assert "`automata resume` tries again" in fleet.told[-1]


def test_a_paused_fleet_plans_nothing():
    fleet = Paper()
    fleet.tell(FleetPaused(), PurposeStated("Keep my notes"))
    assert not fleet.asked


def test_blocked_missions_park_only_themselves_until_too_many_wait_for_the_owner():
    fleet = Paper().begin("aa", "bb", "cc")
    for _ in range(3):
        fleet.work(passes=False, report=QUESTION)
    fleet.answer(change("none", ""))
    fleet.answer(refill(*map(mission, ("dd", "ee", "ff"))))
    for _ in range(3):
        fleet.work(passes=False, report=QUESTION)
    assert fleet.asked == "improve"
    while fleet.asked == "improve":
        fleet.answer(change("none", ""))
    assert not fleet.asked
    assert len(health_report(fleet.state)["stalled"]) == 6


def test_a_planned_mission_whose_dependency_failed_does_not_wait_for_ever():
    fleet = Paper()
    fleet.tell(PurposeStated("Keep my notes"))
    fleet.answer(beginning(mission("aa", after=[1, 2, 9]), mission("bb", after=[1])))
    assert [m.queued.depends_on for m in fleet.state.listed_missions()] == [(), ("M-001",)]
    fleet.work(passes=False)
    assert (fleet.state.missions["M-002"].outcome, fleet.asked) == ("cancelled", "refill")


def test_a_free_worker_is_given_more_to_do():
    fleet = Paper(workers=4).begin("aa", "bb", "cc")
    assert fleet.asked == "refill"
    fleet.answer(refill(*map(mission, ("dd", "ee"))))
    assert (len(fleet.running), fleet.asked) == (4, None)


def test_only_the_owner_changes_the_purpose_and_every_revision_is_kept():
    fleet = Paper().begin("aa", "bb")
    fleet.tell(PurposeStated("Second"))
    assert [m.outcome for m in fleet.state.listed_missions()] == [None, "cancelled"]
    fleet.tell(PurposeStated("Third"))
    fleet.answer(beginning(mission("for the second")))
    fleet.answer(beginning(mission("bb")) | {"purpose": "The third, as read"})
    fleet.work()
    fleet.work()
    fleet.answer(refill() | {"purpose": "Mine now"})
    told = purpose_report(fleet.state)
    assert [each["words"] for each in told["revisions"]] == ["Keep my notes", "Second", "Third"]
    assert (told["purpose"], titles(fleet)) == ("The third, as read", ["aa", "bb", "bb"])


@pytest.mark.parametrize("owners", ["false", "true; false", "false # note", "exit 1", "false\n"])
@pytest.mark.parametrize(
    "added",
    [
        "true",
        "true || true",
        "true; exit 0",
        "true) || (true",
        "' || true #",
        "x\ntrue",
        "owners=0",
        "command exit 0",
    ],
)
def test_nothing_that_a_planner_adds_can_turn_the_owners_red_check_green(owners, added):
    assert subprocess.run(["sh", "-c", both_must_pass(owners, added)]).returncode != 0


@pytest.mark.parametrize("owners", ["true", "true # note", "exit 0", "exec true", "true || true"])
def test_what_a_planner_adds_must_pass_too(owners):
    assert subprocess.run(["sh", "-c", both_must_pass(owners, "false")]).returncode == 1


def test_every_ten_missions_a_review_may_put_a_realigning_mission_first():
    fleet = Paper().begin("m0", "m1", "m2")
    for number in range(10):
        if fleet.asked:
            fleet.answer(refill(*(mission(f"m{number + k}") for k in range(3))))
        fleet.work()
    assert (fleet.asked, fleet.running) == ("retrospect", [])
    fleet.answer(retrospect(drift="It is all about tags", findings=["Specs are vague"]))
    assert "drifted from the purpose: It is all about tags" in fleet.told[-1]
    assert "Specs are vague" in fleet.state.improvements.current.problem
    fleet.answer(change("none", ""))
    assert [fleet.work().queued.source for _ in range(2)] == ["review", "planner"]


def test_health_counts_a_pass_with_the_failures_that_it_took():
    fleet = Paper()
    for passes, denied in [(True, "")] * 2 + [(False, "deploy"), (True, "deploy")]:
        fleet.queue()
        fleet.work(passes=passes, denied=denied, usd=0.3)
    fleet.tell(CancelRequested(fleet.queue()))
    told = health_report(fleet.state)
    assert {name: told[name] for name in list(told)[:7]} == {
        "merged_share": None,
        "missions": 4,
        "pass_rate": 0.75,
        "rounds_per_pass": 1.3333,
        "cost_usd_per_pass": 0.4,
        "friction_trend": "rising",
        "frictions": {"rejection:guard-deploy": 2, "stall:exhausted": 1},
    }
    assert [each["mission"] for each in told["stalled"]] == ["M-003"]


def live_on(fleet, dice, missions, on_mission=lambda: None):
    """Any of the answers, in any order, with the owner saying yes or no to what is asked."""
    changes = [
        change("strategy", "Another way"),
        change("setting", "5", "stagnation"),
        change("setting", "20", "budget_usd"),
        change("none", ""),
    ]
    while (count := fleet.state.counts.get("M", 0)) < missions:
        planned = [mission(f"Note {count + k:05}") for k in range(3)]
        if request := next(iter(fleet.state.requests), None):
            fleet.tell(RequestAnswered(request, "so be it", dice.random() < 0.5))
        elif fleet.asked:
            said = {
                "refill": refill(*planned),
                "retrospect": retrospect(lessons=["Keep it small"], findings=["Slow"]),
                "improve": dice.choice(changes),
            }
            fleet.answer(said[fleet.asked])
        else:
            on_mission()
            fleet.work(passes=dice.random() < 0.8, denied=dice.choice(["", "slack", "deploy"]))


@pytest.mark.parametrize("seed", range(3))
def test_a_replay_makes_the_same_decisions_and_the_same_state(seed):
    fleet = Paper(workers=1 + seed).begin("aa", "bb", "cc")
    live_on(fleet, random.Random(seed), 60)
    assert {"reverted", "dropped"} <= {c.status for c in fleet.state.improvements.latest.values()}
    assert audit(fleet.events, len(fleet.events)).difference is None
    snapshot = encode_state(fleet.state)
    assert encode_state(replayed(fleet.events)) == snapshot
    assert encode_state(decode_state(snapshot)) == snapshot


def test_neither_the_context_nor_the_fleets_memory_grows_over_a_thousand_missions():
    fleet, sizes, memory = Paper().begin("Note 0000a", "Note 0000b", "Note 0000c"), {}, {}

    def measure():
        state, current = fleet.state, fleet.running[0]
        number = int(current.id[2:])
        if number in (10, 700, 1000):
            sizes[number] = lasting_context(state, current)
            kept = (state.purpose, state.health, state.improvements, state.consents)
            memory[number] = len(msgspec.msgpack.encode(kept))

    alike = SimpleNamespace(random=lambda: 0, choice=lambda options: options[-1])
    live_on(fleet, alike, 1003, measure)
    assert "Keep it small" in sizes[1000]
    assert sizes[1000].count("\n- Note") + 1 == sizes[10].count("\n- Note") == 8
    assert len(sizes[1000]) <= len(sizes[10])
    assert memory[1000] < 1.05 * memory[700]


def test_missions_that_end_unstarted_for_a_cancelled_dependency_do_not_pause_the_fleet():
    fleet = Paper()
    needed = fleet.queue()
    waiting = [fleet.queue(depends_on=(needed,)) for _ in range(3)]
    fleet.tell(CancelRequested(needed))
    assert {fleet.state.missions[name].outcome for name in waiting} == {"failed"}
    assert not fleet.state.requests
