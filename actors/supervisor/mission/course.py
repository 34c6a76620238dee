"""The course of one mission: baseline, plan, rounds, second opinion, verifier, landing, pass."""

from actors.supervisor.mission import (
    api_errors,
    appeals,
    delivery,
    faults,
    judge,
    messages,
    old_failures,
    preview,
    refusals,
    revisions,
    stagnation,
    steps,
    tolerance,
    verification,
)
from actors.supervisor.mission.evidence import evidence
from actors.supervisor.mission.gaps import gaps
from events.base import Event
from events.causes import endings
from events.causes.base import Quote
from events.causes.waits import CallKeptFailing
from events.check_results import (
    BaselineResult,
    FullResult,
    JudgedResult,
    PlanResult,
    WorkResult,
)
from events.checks import CheckKind
from events.missions import MissionEnded, PlanAccepted
from events.opinions import OpinionDropped, OpinionRequested
from events.turns import InterruptRequested
from projections.mission import Mission
from projections.rules.barriers import Stop, Wait, barrier
from projections.rules.hindsight import has_new_tests
from projections.rules.judging import leads_to_full
from projections.rules.previews import has_round_left, next_round
from projections.rules.roles import roles_of
from projections.rules.verdicts import baseline_of, verdict_of
from projections.state import State

PLAN_ATTEMPTS = 3
CUT_SHORT_MAX = 3  # Of a second opinion's turns, in a row.
OPINION_WAIT_SECONDS = 900  # A pass is not held up longer than this for a second opinion.


def next_step(state: State, mission: Mission, now: float) -> list[Event]:
    """The next decision for a mission that holds a lease. Empty while it waits for someone else."""
    if ruled := judge.conclude(mission):
        return ruled
    if urgent := appeals.ask_about_calls(state, mission) or api_errors.respond(state, mission, now):
        return urgent
    if mission.effect.pending:
        if mission.turn and mission.effect.loop and not mission.effect.interrupt:
            reason = CallKeptFailing(mission.effect.loop)
            return [
                InterruptRequested(mission.id, mission.effect.step, mission.lease.epoch, reason)
            ]
        return []
    if (held := faults.hold(state, mission, now)) is not None:
        return held
    if mission.delivery.landed:
        return finish(mission)
    if mission.delivery.behind:
        return delivery.catch_up(state, mission)
    if task := mission.queued.planner_task:
        return _planner_task(state, mission, task.kind, now)
    return _work(state, mission, now)


def _planner_task(state: State, mission: Mission, kind: str, now: float) -> list[Event]:
    if mission.answer is not None:
        return [MissionEnded(mission.id, "passed", endings.TaskAnswered())]
    (role,) = roles_of(mission)
    if turn := steps.finished_turn(mission, role):
        return [
            MissionEnded(mission.id, "failed", endings.TaskUnanswered(turn.ending, turn.detail))
        ]
    return steps.read_only_turn(state, mission, now, role, kind)


def _work(state: State, mission: Mission, now: float) -> list[Event]:
    check = mission.checks.last
    if mission.checks.error and not mission.checks.unchecked:
        return _after_error(state, mission)
    if not check or not mission.checks.baseline:
        return steps.check(mission, "baseline")
    if (early := preview.meanwhile(state, mission, now)) is not None:
        return early
    if mission.checks.unchecked:
        is_quick = mission.settings.quick_test and not mission.checks.preview
        first: CheckKind = "quick" if is_quick else "full"
        return steps.check(mission, "plan" if mission.planning else first)
    if revisions.is_due(mission):
        return revisions.turn(state, mission, now)
    if offered := tolerance.open_offer(state, mission):
        return tolerance.await_answer(mission, offered, now)
    if mission.planning:
        return _plan(state, mission, check, now)
    if leads_to_full(check):
        return steps.check(mission, "full")
    if mission.stage in ("followed", "checked") and isinstance(check, JudgedResult):
        return _measure_opinion(mission, check)
    rejected = mission.checks.verdict and not mission.checks.verdict.approved
    if isinstance(check, FullResult) and check.green and not rejected:
        return _after_green(state, mission, check, now)
    if about_old_failures := old_failures.settle(state, mission, now):
        return about_old_failures
    asked = refusals.ask_for_grant(state, mission) or appeals.handle_appeal(state, mission, now)
    return asked or _next_round(state, mission, now)


def _after_error(state: State, mission: Mission) -> list[Event]:
    check, not_made = mission.checks.finished, mission.checks.not_made
    assert check
    restarted = state.supervisor is not None and state.supervisor.seq > check.seq
    # Older logs do not say which errors would pass, so a restart tries any again.
    if (not_made and not_made.fault == "disk_full") or restarted:
        return steps.check(mission, check.kind)
    error = Quote(mission.checks.error)
    return [MissionEnded(mission.id, "failed", error, setup=check.kind == "baseline")]


def _plan(
    state: State, mission: Mission, check: BaselineResult | WorkResult, now: float
) -> list[Event]:
    needs_owner = mission.turns.appeal and mission.turns.appeal.status != "test_change"
    if isinstance(check, PlanResult) and check.green and not needs_owner:
        return [PlanAccepted(mission.id)]
    if isinstance(check, BaselineResult) and tolerance.is_worth_offering(state, mission, check):
        return tolerance.offer(state, mission, check, now)
    if appeal := appeals.handle_appeal(state, mission, now):
        return appeal
    if mission.turns.plan_attempts >= PLAN_ATTEMPTS:
        last = baseline_of(check) if isinstance(check, BaselineResult) else verdict_of(check)
        reason = endings.NoUsablePlan(PLAN_ATTEMPTS, last)
        return [MissionEnded(mission.id, "failed", reason)]
    return steps.worker_turn(state, mission, now, "plan", round=0)


def _next_round(state: State, mission: Mission, now: float) -> list[Event]:
    if not mission.turns.round_done or refusals.repeats_round(
        mission
    ):  # It has not had its chance.
        return steps.worker_turn(state, mission, now, "act", max(mission.turns.round, 1))
    limit = mission.settings.stagnation
    failures = [
        past.fingerprint
        for past in mission.checks.history
        if past.number > mission.checks.stall_from
    ]
    stalled = stagnation.stagnated(failures, limit)
    last = mission.turns.round >= mission.settings.max_loops
    if (stalled or last) and messages.is_due_before_giving_up(mission):
        return messages.turn(state, mission, now)
    if stalled:
        return steps.give_up(mission, "stagnated", stalled)
    if last:
        return steps.give_up(mission, "exhausted", endings.RoundsUsed(mission.turns.round))
    stuck = stagnation.about_to_stagnate(failures, limit)
    return steps.worker_turn(state, mission, now, "act", mission.turns.round + 1, stuck=stuck)


def _after_green(state: State, mission: Mission, check: FullResult, now: float) -> list[Event]:
    if mission.owed:
        return messages.before_passing(state, mission, now)
    if mission.settings.trigger and mission.stage != "closed":
        if not has_round_left(mission):
            return [OpinionDropped(mission.id, endings.NoRoundLeft())]
        return _second_opinion(state, mission, now)
    if not verification.is_cleared(mission, check):
        return verification.before_passing(state, mission, check, now)
    if mission.kind == "run":
        return finish(mission)
    return delivery.deliver(state, mission, check)


def _second_opinion(state: State, mission: Mission, now: float) -> list[Event]:
    if mission.stage in ("requested", "reviewed"):
        return []  # The trigger's move.
    match barrier(state, mission, now):
        case Stop(reason=reason) | Wait("owner", reason):
            return [OpinionDropped(mission.id, reason)]
        case Wait(_, reason, float(until)) if until - now > OPINION_WAIT_SECONDS:
            return [OpinionDropped(mission.id, reason)]
    if mission.turns.setbacks >= CUT_SHORT_MAX:
        return [OpinionDropped(mission.id, endings.TurnsCutShort())]
    if mission.stage == "none":
        return [OpinionRequested(mission.id)]
    if mission.stage == "briefed":
        return steps.read_only_turn(state, mission, now, "reviewer", "review")
    return steps.worker_turn(state, mission, now, "directions", next_round(mission))


def _measure_opinion(mission: Mission, check: JudgedResult) -> list[Event]:
    """Tests that the directions led to are run on the code from before them."""
    assert mission.checks.opinion
    if mission.stage == "followed" and has_new_tests(mission.checks.opinion, check):
        return steps.check(mission, "hindsight")
    return []  # The trigger's move.


def finish(mission: Mission) -> list[Event]:
    ended = MissionEnded(
        mission.id, "passed", endings.CheckPassed(), evidence(mission), gaps(mission)
    )
    return [*messages.too_late(mission), ended]
