"""How checks, rulings and landings change a mission."""

from msgspec.structs import replace

from events.checks import CheckFinished, CheckRequested, LandingFinished, LandingRequested
from events.missions import PlanAccepted, SpecVerified, TestChangeRuled
from events.values import Report
from projections.folds.fold import Fold
from projections.mission import Approval, Mission, Round

fold: Fold[Mission] = Fold()
HISTORY_MAX = 200


@fold.on
def record_check_requested(mission: Mission, event: CheckRequested) -> None:
    mission.begin(event)


@fold.on
def record_check_finished(mission: Mission, event: CheckFinished) -> None:
    mission.pending = None
    if event.kind == "hindsight" and mission.opinion:
        mission.opinion.stage, mission.opinion.hindsight = "checked", event
        mission.unchecked |= bool(event.tree and mission.check and event.tree != mission.check.tree)
        return
    if event.fault == "internal":
        _note_fault(mission, event)
        return
    if event.error and event.kind != "baseline" and mission.check:
        # It saw nothing, so the next check is still measured from the one before.
        event = replace(event, tree=mission.check.tree, checkpoint=mission.check.checkpoint)
    if mission.check and event.tested != mission.check.tree:
        mission.verdict = None
    by_the_owner = event.touched and not (mission.turn_since_check or mission.landing)
    if by_the_owner and mission.check and set(event.weakenings) - set(mission.check.weakenings):
        mission.appeal = Report("test_change", detail="They changed while no agent was at work.")
    _note_refusals(mission, event)
    mission.check, mission.unchecked, mission.turn_since_check = event, False, False
    if not event.error:
        mission.remake = False
    if not event.error or event.kind == "baseline":
        mission.latest = event.checkpoint
    if not (event.weakenings or event.error):
        mission.refusal = ""
    mission.flaky = tuple(dict.fromkeys(mission.flaky + event.flaky))
    if event.kind == "baseline":
        mission.baseline, mission.base = event, event.base or event.tree
        mission.branch, mission.onto, mission.prepared = event.branch, event.onto, event.prepared
        mission.origin = event.onto or event.tree
    elif event.kind != "plan" and not event.error:
        mission.touched |= bool(event.touched)
        mission.landing &= event.green
        if event.green and mission.verdict and not mission.verdict.approved:
            _close_rejected(mission, mission.verdict)  # The same tree, so the same verdict.
        elif mission.round_done and mission.round:
            _close_round(mission, check_result(event), "" if event.green else event.fingerprint)


def _note_fault(mission: Mission, event: CheckFinished | LandingFinished) -> None:
    """Nothing else changes, so the same step is the next one again."""
    mission.fault, mission.faults = event, mission.faults + 1


def _note_refusals(mission: Mission, event: CheckFinished) -> None:
    before = mission.check
    is_refused = bool(event.refused) and event.kind in ("quick", "full")
    is_same = before is not None and before.fingerprint == event.fingerprint
    mission.refused_checks += is_refused
    mission.refused_again = is_refused and is_same and mission.turn_since_check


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
    earlier = tuple(r for r in mission.history[-HISTORY_MAX:] if r.number != mission.round)
    mission.history = (*earlier, Round(mission.round, mission.summary[:300], result, fingerprint))


@fold.on
def record_plan_accepted(mission: Mission, event: PlanAccepted) -> None:
    assert mission.check
    mission.plan, mission.base = mission.check, mission.check.tree
    mission.own_tests, mission.appeal = mission.check.added_tests, None


@fold.on
def record_test_change_ruled(mission: Mission, event: TestChangeRuled) -> None:
    mission.appeal, mission.last_turn, mission.setbacks = None, None, 0
    if event.approved:
        mission.approvals += tuple(Approval(change, "an arbiter") for change in event.weakenings)
        mission.unchecked = True
    else:
        mission.refusal = event.reason or "It gave no reason."


@fold.on
def record_spec_verified(mission: Mission, event: SpecVerified) -> None:
    mission.verdict, mission.last_turn, mission.setbacks = event, None, 0
    if not event.approved:
        _close_rejected(mission, event)


def _close_rejected(mission: Mission, verdict: SpecVerified) -> None:
    result = f"rejected by the verifier: {verdict.criterion}"[:500]
    _close_round(mission, result, result)


@fold.on
def record_landing_requested(mission: Mission, event: LandingRequested) -> None:
    mission.begin(event)
    mission.landing, mission.wait = True, None


@fold.on
def record_landing_finished(mission: Mission, event: LandingFinished) -> None:
    mission.pending = None
    if event.result == "landed":
        mission.landed = event
    elif event.fault == "internal":
        _note_fault(mission, event)
    elif event.result == "obstructed" and event.fault != "disk_full":  # That is asked for again.
        mission.obstacle, mission.landing = event.detail, False
    elif event.result == "merged":
        mission.onto = mission.origin = event.commit
        mission.latest = event.checkpoint or mission.latest
        mission.base, mission.conflicts, mission.unchecked = event.base, event.conflicts, True
