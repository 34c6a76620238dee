"""How checks, rulings and landings change a mission."""

from msgspec.structs import replace

from events.causes.delivery import HookRefused
from events.check_results import (
    BaselineResult,
    CheckNotMade,
    FullResult,
    HindsightResult,
    JudgedResult,
    PlanResult,
    RoundResult,
    TreeResult,
    WorkResult,
)
from events.checks import (
    CheckFinished,
    CheckRequested,
    LandingFinished,
    LandingRequested,
    SelectedTestsPassed,
)
from events.missions import PlanAccepted
from projections.folds.fold import Fold
from projections.mission import Mission
from projections.mission_checks import Preview, Receipt, Round
from projections.rules.plans import is_plan_work
from projections.rules.verdicts import baseline_of, verdict_of
from projections.text.wording import render

fold: Fold[Mission] = Fold()
HISTORY_MAX = 200


@fold.on
def record_check_requested(mission: Mission, event: CheckRequested) -> None:
    mission.begin(event)
    mission.delivery.obstacle = None


@fold.on
def record_selected_tests_passed(mission: Mission, event: SelectedTestsPassed) -> None:
    """The tree stays unchecked, so the check that follows counts as if this had not been."""
    mission.checks.preview = Preview(event, _work_in(mission, event.found))
    mission.effect.pending, mission.checks.unchecked = None, True


@fold.on
def record_check_finished(mission: Mission, event: CheckFinished) -> None:
    checks, result = mission.checks, event.result
    mission.effect.pending = None
    if event.kind == "hindsight" or isinstance(result, HindsightResult):
        _note_hindsight(mission, result if isinstance(result, HindsightResult) else None)
        return
    if isinstance(result, CheckNotMade) and result.fault == "internal":
        _note_fault(mission, event)
        return
    checks.finished = Receipt(event.kind, event.seq, event.time, event.actor)
    checks.unchecked = False
    _end_preview(mission, result)
    if isinstance(result, CheckNotMade):
        checks.not_made = result  # It saw nothing, so the next is measured from the one before.
        return
    _note_tree(mission, result)
    if isinstance(result, BaselineResult):
        _note_baseline(mission, result, event.time)
    else:
        _note_work(mission, result)
    if isinstance(result, PlanResult) and result.spec:
        checks.spec_seq = event.seq
    checks.last, checks.not_made, checks.checkpoint = result, None, result.checkpoint
    mission.turns.turn_since_check = mission.delivery.remake = False


def _end_preview(mission: Mission, result: TreeResult | CheckNotMade) -> None:
    """What the reviewer and the judge have said stands only if that very tree is green."""
    checks, opinion = mission.checks, mission.checks.opinion
    if not checks.preview:
        return
    early = checks.preview.event
    is_same = isinstance(result, FullResult) and result.tested == early.found.tested
    green = result if isinstance(result, FullResult) and is_same and result.green else None
    checks.preview, checks.preview_misled = None, not green
    if not green:
        checks.lapse_rulings(lambda ruling: ruling.seq > early.seq)
    if opinion and opinion.provisional:
        stands = green and opinion.stage not in ("requested", "briefed")
        checks.opinion = replace(opinion, green=green, provisional=False) if stands else None


def _work_in(mission: Mission, result: TreeResult) -> str:
    """Which work a new check is of, and so which rulings hold for it."""
    checks, delivery = mission.checks, mission.delivery
    merged = (
        delivery.landing and not delivery.conflicts and mission.settings.verify_spec is not True
    )
    is_new = not checks.last or (result.tested != checks.last.tree and not merged)
    return result.tested if is_new else checks.work


def _note_tree(mission: Mission, result: TreeResult) -> None:
    checks = mission.checks
    checks.work = _work_in(mission, result)
    # What the owner has said since may answer a refusal, so the judge is to hear it.
    said = max((message.seq for message in mission.messages.received), default=0)
    declined = max((r.seq for r in checks.rulings if r.outcome == "declined"), default=0)
    if said > declined:
        checks.lapse_rulings(lambda ruling: ruling.is_refusal and ruling.seq < said)
    # And it may ask for more than the judge has approved.
    steered = max((each.seq for each in mission.messages.received if not each.question), default=0)
    checks.lapse_rulings(lambda ruling: ruling.is_judges_pass and ruling.asked < steered)


def _note_hindsight(mission: Mission, result: HindsightResult | None) -> None:
    checks = mission.checks
    if checks.opinion:
        checks.opinion.stage, checks.opinion.hindsight = "checked", result
    if result and result.tree and checks.last and result.tree != checks.last.tree:
        checks.unchecked = True


def _note_baseline(mission: Mission, result: BaselineResult, time: float) -> None:
    checks, delivery = mission.checks, mission.delivery
    checks.baseline, checks.began = result, time
    checks.base, checks.origin = result.base or result.tree, result.onto or result.tree
    delivery.branch, delivery.onto, delivery.prepared = result.branch, result.onto, result.prepared
    checks.refused_again = False


def _note_work(mission: Mission, result: WorkResult) -> None:
    checks, turns = mission.checks, mission.turns
    by_the_owner = result.touched and not (turns.turn_since_check or mission.delivery.landing)
    known = checks.judged.weakenings if checks.judged else ()
    if by_the_owner and set(result.weakenings) - set(known):
        checks.weakened_between_turns = True
    if by_the_owner and not turns.undos:  # A rollback changes files too.
        checks.edited = tuple(dict.fromkeys((*checks.edited, *result.touched)))
    _note_refusals(mission, result)
    checks.flaky = tuple(dict.fromkeys(checks.flaky + result.flaky))
    if isinstance(result, PlanResult):
        return
    checks.touched |= bool(result.touched)
    refused = {p.failure: turns.round for p in result.problems if isinstance(p, HookRefused)}
    mission.delivery.hook_refusals = refused | mission.delivery.hook_refusals
    mission.delivery.landing &= result.green
    verdict = checks.verdict if result.green or result.otherwise_green else None
    if verdict and not verdict.approved:
        close_rejected(mission, verdict.criterion)  # The same tree, so the same verdict.
    elif turns.round_done and turns.round and not by_the_owner:  # The agent's round stays red.
        _close_round(mission, check_result(result), "" if result.green else result.fingerprint)


def _note_fault(mission: Mission, event: CheckFinished | LandingFinished) -> None:
    """Record that a step met Automata's own trouble.

    Nothing else changes, so the same step is the next one again.
    """
    mission.effect.fault, mission.effect.faults = event, mission.effect.faults + 1


def _note_refusals(mission: Mission, result: WorkResult) -> None:
    before = mission.checks.last
    is_refused = bool(result.refused) and isinstance(result, RoundResult)
    is_same = before is not None and before.fingerprint == result.fingerprint
    mission.checks.refused_checks += is_refused
    mission.checks.refused_again = is_refused and is_same and mission.turns.turn_since_check


def check_result(check: JudgedResult | CheckNotMade) -> str:
    """How a check went, in a line."""
    return render(verdict_of(check))


def baseline_result(check: BaselineResult) -> str:
    """How the baseline went, in a line.

    It is neither red nor green, since nothing has been asked of it yet.
    """
    return render(baseline_of(check))


def _close_round(mission: Mission, result: str, fingerprint: str) -> None:
    earlier = tuple(
        r for r in mission.checks.history[-HISTORY_MAX:] if r.number != mission.turns.round
    )
    mission.checks.history = (
        *earlier,
        Round(mission.turns.round, mission.turns.said, result, fingerprint),
    )


@fold.on
def record_plan_accepted(mission: Mission, event: PlanAccepted) -> None:
    checks, plan = mission.checks, mission.checks.last
    assert isinstance(plan, PlanResult)
    assert checks.baseline
    checks.plan = plan
    if mission.turns.no_test:  # What it changed is work, like a round's.
        checks.touched |= plan.tested != checks.baseline.tree
    else:
        checks.touched |= is_plan_work(mission)
        checks.own_tests = plan.added_tests
        checks.base = checks.base if plan.changed_tests else plan.tree
    mission.settle_appeal()


def close_rejected(mission: Mission, criterion: str) -> None:
    result = f"rejected by the verifier: {criterion}"[:500]
    _close_round(mission, result, result)


@fold.on
def record_landing_requested(mission: Mission, event: LandingRequested) -> None:
    mission.begin(event)
    mission.delivery.landing, mission.delivery.alone, mission.wait = True, False, None


@fold.on
def record_landing_finished(mission: Mission, event: LandingFinished) -> None:
    request, mission.effect.pending = mission.effect.pending, None
    assert isinstance(request, LandingRequested)
    if request.batch:  # Unless it has landed, it queues again.
        mission.delivery.landing = event.result == "landed"
        mission.delivery.alone = event.result in ("left_out", "obstructed")
    is_in_doubt = event.fault and not request.catch_up
    mission.delivery.broken_off = mission.delivery.broken_off + 1 if is_in_doubt else 0
    if event.result == "landed":
        mission.checks.origin = event.origin if event.tip else mission.checks.origin
        mission.delivery.landed, mission.delivery.message = event, ""
        mission.delivery.delivered, mission.delivery.behind = event.delivered, bool(event.delivered)
    elif event.fault == "internal":
        _note_fault(mission, event)
    elif event.result == "obstructed" and event.fault != "disk_full":  # That is asked for again.
        mission.delivery.obstacle, mission.delivery.landing = event.detail, False
    elif event.result == "merged":
        mission.delivery.onto, mission.checks.origin = event.commit, event.origin or event.commit
        mission.delivery.behind = False
        mission.checks.checkpoint = event.checkpoint or mission.checks.checkpoint
        mission.checks.base, mission.delivery.conflicts, mission.checks.unchecked = (
            event.base,
            event.conflicts,
            True,
        )
