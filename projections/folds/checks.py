"""How checks, rulings and landings change a mission."""

from msgspec.structs import replace

from events.checks import CheckFinished, CheckRequested, LandingFinished, LandingRequested
from events.missions import PlanAccepted, SpecVerified, TestChangeRuled
from events.values import Report
from projections.folds.fold import Fold
from projections.mission import Mission
from projections.mission_parts import Approval, Round

fold: Fold[Mission] = Fold()
HISTORY_MAX = 200


@fold.on
def record_check_requested(mission: Mission, event: CheckRequested) -> None:
    mission.begin(event)


@fold.on
def record_check_finished(mission: Mission, event: CheckFinished) -> None:
    mission.effect.pending = None
    if event.kind == "hindsight" and mission.checks.opinion:
        mission.checks.opinion.stage, mission.checks.opinion.hindsight = "checked", event
        mission.checks.unchecked |= bool(
            event.tree and mission.checks.last and event.tree != mission.checks.last.tree
        )
        return
    if event.fault == "internal":
        _note_fault(mission, event)
        return
    if event.error and event.kind != "baseline" and mission.checks.last:
        # It saw nothing, so the next check is still measured from the one before.
        event = replace(
            event, tree=mission.checks.last.tree, checkpoint=mission.checks.last.checkpoint
        )
    if mission.checks.last and event.tested != mission.checks.last.tree:
        mission.checks.verdict = None
    by_the_owner = event.touched and not (
        mission.turns.turn_since_check or mission.delivery.landing
    )
    if (
        by_the_owner
        and mission.checks.last
        and set(event.weakenings) - set(mission.checks.last.weakenings)
    ):
        mission.turns.appeal = Report(
            "test_change", detail="They changed while no agent was at work."
        )
    _note_refusals(mission, event)
    mission.checks.last, mission.checks.unchecked, mission.turns.turn_since_check = (
        event,
        False,
        False,
    )
    if not event.error:
        mission.delivery.remake = False
    if not event.error or event.kind == "baseline":
        mission.checks.checkpoint = event.checkpoint
    if not (event.weakenings or event.error):
        mission.turns.refusal = ""
    mission.checks.flaky = tuple(dict.fromkeys(mission.checks.flaky + event.flaky))
    if event.kind == "baseline":
        mission.checks.baseline, mission.checks.base = event, event.base or event.tree
        mission.delivery.branch, mission.delivery.onto, mission.delivery.prepared = (
            event.branch,
            event.onto,
            event.prepared,
        )
        mission.checks.origin = event.onto or event.tree
    elif event.kind != "plan" and not event.error:
        mission.checks.touched |= bool(event.touched)
        mission.delivery.landing &= event.green
        if event.green and mission.checks.verdict and not mission.checks.verdict.approved:
            _close_rejected(mission, mission.checks.verdict)  # The same tree, so the same verdict.
        elif mission.turns.round_done and mission.turns.round:
            _close_round(mission, check_result(event), "" if event.green else event.fingerprint)


def _note_fault(mission: Mission, event: CheckFinished | LandingFinished) -> None:
    """Nothing else changes, so the same step is the next one again."""
    mission.effect.fault, mission.effect.faults = event, mission.effect.faults + 1


def _note_refusals(mission: Mission, event: CheckFinished) -> None:
    before = mission.checks.last
    is_refused = bool(event.refused) and event.kind in ("quick", "full")
    is_same = before is not None and before.fingerprint == event.fingerprint
    mission.checks.refused_checks += is_refused
    mission.checks.refused_again = is_refused and is_same and mission.turns.turn_since_check


def check_result(check: CheckFinished) -> str:
    """How a check went, in a line."""
    if check.green:
        return f"green ({check.counts})" if check.counts.runner else "green (exit 0)"
    reasons = [check.error, *map(str, check.weakenings[:2]), *check.problems[:2]]
    if check.counts.failed:
        reasons.append(f"{check.counts}: {', '.join(check.failing[:3])}".removesuffix(": "))
    return "red: " + ("; ".join(filter(None, reasons)) or f"exit {check.exit_code}")[:500]


def baseline_result(check: CheckFinished) -> str:
    """It is neither red nor green, since nothing has been asked of it yet."""
    ending = "timed out" if check.exit_code is None else f"exit {check.exit_code}"
    return f"{ending}, {check.counts}" if check.counts.runner else ending


def _close_round(mission: Mission, result: str, fingerprint: str) -> None:
    earlier = tuple(
        r for r in mission.checks.history[-HISTORY_MAX:] if r.number != mission.turns.round
    )
    mission.checks.history = (
        *earlier,
        Round(mission.turns.round, mission.turns.summary[:300], result, fingerprint),
    )


@fold.on
def record_plan_accepted(mission: Mission, event: PlanAccepted) -> None:
    assert mission.checks.last
    mission.checks.plan, mission.checks.base = mission.checks.last, mission.checks.last.tree
    mission.checks.own_tests, mission.turns.appeal = mission.checks.last.added_tests, None


@fold.on
def record_test_change_ruled(mission: Mission, event: TestChangeRuled) -> None:
    mission.turns.appeal, mission.turns.last_turn, mission.turns.setbacks = None, None, 0
    if event.approved:
        mission.checks.approvals += tuple(
            Approval(change, "an arbiter") for change in event.weakenings
        )
        mission.checks.unchecked = True
    else:
        mission.turns.refusal = event.reason or "It gave no reason."


@fold.on
def record_spec_verified(mission: Mission, event: SpecVerified) -> None:
    mission.checks.verdict, mission.turns.last_turn, mission.turns.setbacks = event, None, 0
    if not event.approved:
        _close_rejected(mission, event)


def _close_rejected(mission: Mission, verdict: SpecVerified) -> None:
    result = f"rejected by the verifier: {verdict.criterion}"[:500]
    _close_round(mission, result, result)


@fold.on
def record_landing_requested(mission: Mission, event: LandingRequested) -> None:
    mission.begin(event)
    mission.delivery.landing, mission.wait = True, None


@fold.on
def record_landing_finished(mission: Mission, event: LandingFinished) -> None:
    mission.effect.pending = None
    if event.result == "landed":
        mission.delivery.landed = event
    elif event.fault == "internal":
        _note_fault(mission, event)
    elif event.result == "obstructed" and event.fault != "disk_full":  # That is asked for again.
        mission.delivery.obstacle, mission.delivery.landing = event.detail, False
    elif event.result == "merged":
        mission.delivery.onto = mission.checks.origin = event.commit
        mission.checks.checkpoint = event.checkpoint or mission.checks.checkpoint
        mission.checks.base, mission.delivery.conflicts, mission.checks.unchecked = (
            event.base,
            event.conflicts,
            True,
        )
