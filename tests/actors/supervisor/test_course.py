"""The course of one mission: given these events, when the supervisor looks, then those events."""

from msgspec.structs import replace

from actors.supervisor.mission.course import next_step
from events.causes import endings, requests
from events.causes.base import Quote
from events.causes.caps import BudgetSpent
from events.causes.waits import CallKeptFailing
from events.check_results import (
    BaselineResult,
    CheckNotMade,
    FullResult,
    PlanResult,
    QuickResult,
)
from events.checks import CheckFinished, CheckRequested, LandingFinished, LandingRequested
from events.missions import LeaseGranted, MissionEnded, PlanAccepted, SpecVerified
from events.opinions import DirectionsGiven, OpinionDropped, OpinionRequested, ReviewBriefed
from events.owner import MissionQueued, PlannerTask, RequestOpened, Steered
from events.settings import Settings
from events.turns import InterruptRequested, LoopNoticed, Spent, TurnEnded, TurnRequested
from events.values import Direction, Report
from projections.evolve import replayed
from toolkit.integrity.weakening import Weakening

M = "M-001"
TREE = {"tested": "t1", "tree": "t1"}
SKIPPED = (Weakening("test_a.py", "test_a", "it is skipped"),)


def queued(in_place=False, planner_task=None, **settings):
    chosen = replace(Settings(test="make test", plan=False, trigger=False), **settings)
    order = MissionQueued(M, "A goal", chosen, in_place, planner_task=planner_task)
    return [order, LeaseGranted(M, "home", 1)]


def check(step, kind, command="make test"):
    return CheckRequested(M, step, 1, kind, command, 1800.0 if kind == "baseline" else 600.0)


def checked(step, kind, result):
    return [check(step, kind), CheckFinished(M, step, 1, kind, result)]


def turn(step, task, round, session=1, stuck=False):
    return TurnRequested(M, step, 1, "worker", task, 1800.0, 420.0, round, session, stuck)


def worked(step, task, round, report=None):
    return [turn(step, task, round), TurnEnded(M, step, 1, "completed", report=report)]


def question(step, role, task):
    return TurnRequested(M, step, 1, role, task, 600.0 if role == "reviewer" else 1800.0, 420.0)


def answered(step, role, task, answer):
    return [question(step, role, task), TurnEnded(M, step, 1, "completed", answer=answer)]


def red_rounds(*failures):
    """After the baseline. Round N takes the steps 2N and 2N + 1."""
    events = [*BASELINE]
    for number, failure in enumerate(failures, 1):
        result = FullResult(**TREE, exit_code=1, fingerprint=failure)
        events += [*worked(2 * number, "act", number), *checked(2 * number + 1, "full", result)]
    return events


BASELINE = checked(1, "baseline", BaselineResult(**TREE, exit_code=1))
WORKED = [*BASELINE, *worked(2, "act", 1)]
GREEN = [*WORKED, *checked(3, "full", FullResult(**TREE, exit_code=0, green=True))]
PLANNED = [*BASELINE, *worked(2, "plan", 0)]
GOOD_PLAN = [*PLANNED, *checked(3, "plan", PlanResult(**TREE, green=True))]
BRIEFED = [*GREEN, OpinionRequested(M), ReviewBriefed(M, (), (), ())]
REVIEWED = [*BRIEFED, *answered(4, "reviewer", "review", {})]
LANDING = LandingRequested(M, 4, 1, "t1")


def step(*, given, when):
    """The step after the events `when`. An ending's evidence and gaps have tests of their own."""
    state = replayed(replace(event, seq=seq) for seq, event in enumerate([*given, *when], 1))
    assert not state.unhandled
    return [
        replace(event, evidence=(), gaps=()) if isinstance(event, MissionEnded) else event
        for event in next_step(state, state.missions[M], now=0.0)
    ]


def test_a_mission_begins_with_its_baseline():
    assert step(given=[], when=queued()) == [check(1, "baseline")]


def test_nothing_happens_while_a_step_is_under_way():
    assert step(given=queued(), when=[check(1, "baseline")]) == []


def test_a_baseline_that_cannot_be_made_fails_the_set_up():
    assert step(given=queued(), when=checked(1, "baseline", CheckNotMade("no make"))) == [
        MissionEnded(M, "failed", Quote("no make"), setup=True)
    ]


def test_a_check_that_met_a_full_disk_is_made_again():
    full_disk = checked(3, "full", CheckNotMade("no room", "disk_full"))
    assert step(given=[*queued(), *WORKED], when=full_disk) == [check(4, "full")]


def test_the_plan_follows_the_baseline():
    assert step(given=queued(plan=True), when=BASELINE) == [turn(2, "plan", 0)]


def test_a_plan_is_checked():
    assert step(given=queued(plan=True), when=PLANNED) == [check(3, "plan")]


def test_a_plan_that_passes_its_check_is_accepted():
    assert step(given=queued(plan=True), when=GOOD_PLAN) == [PlanAccepted(M)]


def test_a_question_from_planning_is_answered_before_even_a_good_plan_is_accepted():
    given = [*queued(plan=True), *BASELINE, *worked(2, "plan", 0, Report("question", detail="A?"))]
    assert step(given=given, when=GOOD_PLAN[-2:])[0] == RequestOpened(
        "R-001", "question", requests.AgentAsks("A?"), M
    )


def test_a_plan_that_fails_its_check_is_tried_again():
    refused = checked(3, "plan", PlanResult(**TREE))
    assert step(given=[*queued(plan=True), *PLANNED], when=refused) == [turn(4, "plan", 0)]


def test_the_first_round_follows_the_accepted_plan():
    given = [*queued(plan=True), *GOOD_PLAN]
    assert step(given=given, when=[PlanAccepted(M)]) == [turn(4, "act", 1)]


def test_without_a_plan_the_first_round_follows_the_baseline():
    assert step(given=queued(), when=BASELINE) == [turn(2, "act", 1)]


def test_an_agent_that_says_it_is_done_is_checked():
    done = worked(2, "act", 1, Report("done", "All tests pass."))
    assert step(given=[*queued(), *BASELINE], when=done) == [check(3, "full")]


def test_a_quick_check_comes_first():
    assert step(given=queued(quick_test="make a"), when=WORKED) == [check(3, "quick", "make a")]


def test_a_green_quick_check_only_leads_to_the_full_one():
    green = checked(3, "quick", QuickResult(**TREE, green=True))
    assert step(given=[*queued(quick_test="make a"), *WORKED], when=green) == [check(4, "full")]


def test_a_turn_that_goes_round_in_circles_is_interrupted():
    given = [*queued(), *BASELINE, turn(2, "act", 1)]
    assert step(given=given, when=[LoopNoticed(M, 2, "make")]) == [
        InterruptRequested(M, 2, 1, CallKeptFailing("make"))
    ]


def test_a_red_check_leads_to_the_next_round():
    assert step(given=queued(), when=red_rounds("a")) == [turn(4, "act", 2)]


def test_the_agent_is_warned_one_failure_before_stagnation():
    assert step(given=queued(), when=red_rounds("a", "a")) == [turn(6, "act", 3, stuck=True)]


def test_the_same_failure_three_times_is_stagnation():
    assert step(given=queued(), when=red_rounds("a", "a", "a")) == [
        MissionEnded(M, "stagnated", endings.FailureRepeated(3))
    ]


def test_a_red_last_round_exhausts_the_mission():
    assert step(given=queued(max_loops=2), when=red_rounds("a", "b")) == [
        MissionEnded(M, "exhausted", endings.RoundsUsed(2))
    ]


def test_a_long_session_is_handed_to_a_fresh_one():
    assert step(given=queued(handoff_rounds=2), when=red_rounds("a", "b")) == [
        turn(6, "act", 3, session=2)
    ]


def test_a_queued_mission_that_has_spent_its_cap_ends_and_asks_for_more():
    cap = BudgetSpent(10.5, 10.0)
    assert step(given=[*queued(), *red_rounds("a")], when=[Spent(M, 10.5, "worker")]) == [
        MissionEnded(M, "over_budget", cap),
        RequestOpened("R-001", "budget", requests.BudgetAsked(M, cap, 20.5), M),
    ]


def test_an_agents_question_blocks_the_mission_once_its_check_is_red():
    given = [*queued(), *BASELINE, *worked(2, "act", 1, Report("question", detail="Which?"))]
    assert step(given=given, when=checked(3, "full", FullResult(**TREE))) == [
        RequestOpened("R-001", "question", requests.AgentAsks("Which?"), M),
        MissionEnded(M, "blocked", requests.AgentAsks("Which?")),
    ]


def test_the_owner_is_asked_about_tests_that_were_weakened_while_no_agent_worked():
    weakened = FullResult(**TREE, weakenings=SKIPPED, touched={"test_a.py": "M"})
    asked = requests.TestChangeAsked(requests.WeakenedBetweenTurns(), SKIPPED)
    assert step(given=[*queued(), *red_rounds("a")], when=checked(4, "full", weakened)) == [
        RequestOpened("R-001", "test_change", asked, M, SKIPPED),
        MissionEnded(M, "blocked", asked),
    ]


def test_a_green_check_passes_a_run():
    assert step(given=queued(in_place=True), when=GREEN) == [
        MissionEnded(M, "passed", endings.CheckPassed())
    ]


def test_green_work_hears_the_owners_message_first():
    assert step(given=[*queued(), *GREEN], when=[Steered(M, "Use UTC")]) == [turn(4, "steer", 2)]


def test_green_work_gets_a_second_opinion():
    assert step(given=queued(trigger=True), when=GREEN) == [OpinionRequested(M)]


def test_a_second_opinion_is_dropped_when_no_round_is_left_to_act_on_it():
    assert step(given=queued(trigger=True, max_loops=1), when=GREEN) == [
        OpinionDropped(M, endings.NoRoundLeft())
    ]


def test_the_reviewer_is_asked_once_it_is_briefed():
    assert step(given=queued(trigger=True), when=BRIEFED) == [question(4, "reviewer", "review")]


def test_a_reviewers_directions_get_a_round():
    directed = DirectionsGiven(M, (Direction("failure", "F1", "Try a refund"),))
    given = [*queued(trigger=True), *REVIEWED]
    assert step(given=given, when=[directed]) == [turn(5, "directions", 2)]


def test_work_that_the_reviewer_has_no_directions_for_goes_on_to_land():
    given = [*queued(trigger=True), *REVIEWED]
    assert step(given=given, when=[DirectionsGiven(M, ())]) == [replace(LANDING, step=5)]


def test_green_work_goes_to_the_verifier():
    assert step(given=queued(verify_spec=True), when=GREEN) == [question(4, "verifier", "verify")]


def test_the_verifiers_answer_becomes_the_verdict():
    said = answered(4, "verifier", "verify", {"approved": False, "criterion": "c", "reason": "r"})
    assert step(given=[*queued(verify_spec=True), *GREEN], when=said) == [
        SpecVerified(M, False, "c", "r")
    ]


def test_work_that_the_verifier_rejects_gets_another_round():
    given = [*queued(verify_spec=True), *GREEN]
    assert step(given=given, when=[SpecVerified(M, False, "c", "r")]) == [turn(4, "act", 2)]


def test_a_verifier_that_twice_gives_no_verdict_fails_the_mission():
    given = [*queued(verify_spec=True), *GREEN, *answered(4, "verifier", "verify", None)]
    assert step(given=given, when=answered(5, "verifier", "verify", None)) == [
        MissionEnded(M, "failed", endings.NoVerdict("completed"))
    ]


def test_a_queued_mission_lands_the_tree_that_passed():
    assert step(given=queued(), when=GREEN) == [LANDING]


def test_a_merge_with_a_branch_that_moved_is_checked_before_it_lands():
    merged = LandingFinished(M, 4, 1, "merged")
    assert step(given=[*queued(), *GREEN, LANDING], when=[merged]) == [check(5, "full")]


def test_a_queued_mission_passes_once_it_has_landed():
    landed = LandingFinished(M, 4, 1, "landed", "main", "c0ffee")
    assert step(given=[*queued(), *GREEN, LANDING], when=[landed]) == [
        MissionEnded(M, "passed", endings.CheckPassed())
    ]


def test_a_planner_task_has_one_read_only_turn_and_no_check():
    task = queued(planner_task=PlannerTask("refill"))
    assert step(given=[], when=task) == [question(1, "planner", "refill")]


def test_a_planner_task_passes_with_its_answer():
    task = queued(planner_task=PlannerTask("refill"))
    assert step(given=task, when=answered(1, "planner", "refill", {})) == [
        MissionEnded(M, "passed", endings.TaskAnswered())
    ]
