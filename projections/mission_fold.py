"""How each event changes a mission."""

from msgspec.structs import replace

from events.base import MissionEvent, StepEvent
from events.checks import CheckFinished, CheckRequested, LandingFinished, LandingRequested
from events.missions import (
    LeaseGranted,
    MissionEnded,
    MissionReopened,
    PlanAccepted,
    SpecVerified,
    TestChangeRuled,
    WaitStarted,
)
from events.opinions import (
    DirectionsGiven,
    OpinionDropped,
    OpinionRequested,
    ReviewBriefed,
    TriggerMeasured,
)
from events.owner import (
    CancelRequested,
    Chore,
    MissionResumed,
    MissionReverted,
    MissionSuspended,
    RolledBack,
    Steered,
)
from events.turns import (
    USES_A_ROUND,
    GrantUsed,
    InterruptRequested,
    LoopNoticed,
    OwnerHeard,
    Spent,
    ToolCalled,
    ToolDenied,
    ToolFinished,
    TurnEnded,
    TurnRequested,
    TurnStarted,
)
from events.values import Report
from projections.fold import Fold
from projections.mission import Approval, Mission, Round, SecondOpinion, Word

fold: Fold[Mission] = Fold()
HISTORY_MAX = 200
INTENTS = (TurnRequested, CheckRequested, LandingRequested)


def is_stale(mission: Mission, event: MissionEvent) -> bool:
    """A result counts only for the step that is pending, under the lease that asked for it."""
    if not isinstance(event, StepEvent) or isinstance(event, INTENTS):
        _, from_runner, host = event.actor.partition("runner@")
        return bool(from_runner) and host != mission.host and not isinstance(event, Spent)
    pending = mission.pending
    return not pending or (pending.step, pending.epoch) != (event.step, event.epoch)


def doubt(mission: Mission) -> None:
    """Nobody has been watching the tree, so the last verdict may no longer be about it."""
    mission.unchecked = mission.unchecked or bool(mission.last_request)


def _begin(mission: Mission, intent: TurnRequested | CheckRequested | LandingRequested) -> None:
    mission.pending, mission.step = intent, intent.step
    mission.interrupt = mission.loop = ""


@fold.on
def _(mission: Mission, event: LeaseGranted) -> None:
    if mission.host != event.host:
        mission.session_id = ""  # The conversation stayed on the other host.
    mission.host, mission.epoch, mission.slot = event.host, event.epoch, event.slot
    mission.pending, mission.turn_live = None, False
    doubt(mission)


@fold.on
def _(mission: Mission, event: MissionResumed) -> None:
    if mission.final:
        return
    if not mission.last_request:
        mission.baseline = mission.check = None  # No work yet, so it starts from today's tree.
    elif mission.baseline and event.settings.test != mission.settings.test:
        mission.baseline = replace(mission.baseline, results="")  # Another command, other tests.
        mission.plan = mission.plan and replace(mission.plan, results="")
    if mission.ended:
        mission.stall_from, mission.plan_attempts = mission.round, 0
    mission.settings, mission.policy = event.settings, event.policy
    mission.deadline, mission.attended = event.deadline, event.attended
    _reopen(mission)
    _drop_check(mission)


@fold.on
def _(mission: Mission, event: MissionReopened) -> None:
    _reopen(mission)


def _reopen(mission: Mission) -> None:
    mission.ended = mission.wait = mission.trouble = None
    mission.setbacks, mission.obstacle = 0, ""
    if mission.baseline and mission.baseline.error:
        mission.baseline = mission.check = None
    doubt(mission)


@fold.on
def _(mission: Mission, event: MissionSuspended) -> None:
    _drop_check(mission)


def _drop_check(mission: Mission) -> None:
    if isinstance(mission.pending, CheckRequested):
        mission.pending = None


@fold.on
def _(mission: Mission, event: CancelRequested) -> None:
    mission.cancelling = not mission.final


@fold.on
def _(mission: Mission, event: MissionEnded) -> None:
    mission.ended, mission.pending, mission.slot, mission.wait = event, None, None, None
    mission.cancelling &= not mission.final
    mission.landing = mission.turn_live = False
    if mission.final:  # Only what a listing needs is kept for ever; the log has the rest.
        mission.baseline = mission.plan = mission.check = mission.opinion = None
        mission.last_request = mission.last_turn = mission.verdict = None
        mission.history = mission.words = mission.own_tests = mission.approvals = ()
        mission.policy = ""
    if chore := mission.queued.chore:
        mission.queued = replace(mission.queued, chore=Chore(chore.prompt, {}, {}))


@fold.on
def _(mission: Mission, event: WaitStarted) -> None:
    mission.wait, mission.trouble = event, None


@fold.on
def _(mission: Mission, event: Steered) -> None:
    mission.words += (Word(event.seq, event.text),)


@fold.on
def _(mission: Mission, event: OwnerHeard) -> None:
    mission.heard = max(mission.heard, event.heard)


@fold.on
def _(mission: Mission, event: RolledBack) -> None:
    mission.session_id = ""  # The agent remembers files that are gone.
    mission.undos = mission.undos[:-1] if event.round is None else (*mission.undos, event.undo)
    if event.round == 0 and mission.baseline:
        mission.plan, mission.own_tests, mission.base = None, (), mission.baseline.tree
    doubt(mission)


@fold.on
def _(mission: Mission, event: MissionReverted) -> None:
    mission.reverted = True


@fold.on
def _(mission: Mission, event: TurnRequested) -> None:
    _begin(mission, event)
    mission.last_request, mission.last_turn = event, None
    mission.wait = mission.trouble = None
    if event.role != "worker":
        return
    mission.appeal, mission.landing = None, False
    mission.round, mission.round_done = event.round, False
    if event.session != mission.session:
        mission.session, mission.session_id = event.session, ""
        mission.session_from = max(event.round, 1)
    if event.task == "directions" and mission.opinion:
        mission.opinion.round = event.round


@fold.on
def _(mission: Mission, event: TurnStarted) -> None:
    mission.turn_live, mission.metered = True, False
    if mission.turn and mission.turn.role == "worker":
        mission.session_id, mission.turn_since_check = event.session_id, True
        mission.caveats = tuple(dict.fromkeys(mission.caveats + event.caveats))
        mission.heard = max(mission.heard, event.heard)
        mission.checkpoints.setdefault(mission.round, event.checkpoint)


@fold.on
def _(mission: Mission, event: ToolCalled) -> None:
    if mission.turn and mission.turn.role == "worker":
        mission.rounds, mission.unchecked, mission.acted = mission.round, True, True


@fold.on
def _(mission: Mission, event: ToolFinished) -> None:
    mission.metered = False


@fold.on
def _(mission: Mission, event: ToolDenied) -> None:
    mission.denials += 1
    if event.ask and all(event.key != asked.key for asked in mission.asked_calls):
        mission.asked_calls += (event,)


@fold.on
def _(mission: Mission, event: GrantUsed) -> None:
    mission.grants = tuple(key for key in mission.grants if key != event.key)


@fold.on
def _(mission: Mission, event: Spent) -> None:
    mission.cost_usd = round(mission.cost_usd + event.usd, 9)
    mission.estimated |= event.estimate
    mission.metered = True
    if not event.estimate:
        mission.last_request_usd = event.usd


@fold.on
def _(mission: Mission, event: LoopNoticed) -> None:
    if event.step == mission.step:
        mission.loop = event.what


@fold.on
def _(mission: Mission, event: InterruptRequested) -> None:
    mission.interrupt = event.reason


@fold.on
def _(mission: Mission, event: TurnEnded) -> None:
    request, had_its_chance = mission.turn, event.ending in USES_A_ROUND
    assert request
    mission.pending, mission.turn_live, mission.last_turn = None, False, event
    if not had_its_chance and event.ending not in ("stopped", "lost"):
        mission.trouble = event
    if request.role == "worker":
        _worker_finished(mission, request, event)
        return
    mission.setbacks += event.ending != "stopped"
    if mission.queued.chore:
        mission.answer = event.answer
    if event.tree and mission.check and event.tree != mission.check.tree:
        mission.unchecked = True
    if request.role == "reviewer" and mission.opinion and event.ending not in ("stopped", "lost"):
        mission.opinion.stage, mission.opinion.review, mission.setbacks = "reviewed", event, 0
        # A reviewer's trouble costs only the review. A usage limit still holds everyone.
        mission.trouble = event if event.ending == "limited" else None


def _worker_finished(mission: Mission, request: TurnRequested, event: TurnEnded) -> None:
    mission.cut_short = "" if event.ending == "completed" else event.detail or event.ending
    if event.ending not in USES_A_ROUND:
        mission.setbacks += event.ending != "stopped"
        mission.unchecked |= event.ending == "lost"  # Its last call may not have reached the log.
        return
    mission.setbacks, mission.unchecked = 0, True
    if report := event.report:
        mission.summary = report.summary or mission.summary
        mission.appeal = report if report.status != "done" else None
    if report and report.status == "environment":
        mission.rounds = max(mission.round - 1, 0)
        return
    mission.rounds, mission.round_done = mission.round, True
    mission.plan_attempts += request.round == 0
    if mission.opinion and mission.opinion.stage == "directed":
        mission.opinion.stage = "followed"


@fold.on
def _(mission: Mission, event: CheckRequested) -> None:
    _begin(mission, event)


@fold.on
def _(mission: Mission, event: CheckFinished) -> None:
    mission.pending = None
    if event.kind == "hindsight" and mission.opinion:
        mission.opinion.stage, mission.opinion.hindsight = "checked", event
        return
    if event.error and event.kind != "baseline" and mission.check:
        # It saw nothing, so the next check is still measured from the one before.
        event = replace(event, tree=mission.check.tree, checkpoint=mission.check.checkpoint)
    if mission.check and event.tested != mission.check.tree:
        mission.verdict = None
    by_the_owner = event.touched and not (mission.turn_since_check or mission.landing)
    if by_the_owner and mission.check and set(event.weakenings) - set(mission.check.weakenings):
        mission.appeal = Report("test_change", detail="They changed while no agent was at work.")
    mission.check, mission.unchecked, mission.turn_since_check = event, False, False
    if not event.error or event.kind == "baseline":
        mission.latest = event.checkpoint
    mission.flaky = tuple(dict.fromkeys(mission.flaky + event.flaky))
    if event.kind == "baseline":
        mission.baseline, mission.base = event, event.tree
        mission.branch, mission.onto = event.branch, event.onto
        mission.origin = event.onto or event.tree
    elif event.kind != "plan" and not event.error:
        mission.touched |= bool(event.touched)
        mission.landing &= event.green
        if event.green and mission.verdict and not mission.verdict.approved:
            _close_rejected(mission, mission.verdict)  # The same tree, so the same verdict.
        elif mission.round_done and mission.round:
            _close_round(mission, check_result(event), "" if event.green else event.fingerprint)


def check_result(check: CheckFinished) -> str:
    """How a check went, in a line."""
    if check.green:
        return f"green ({check.counts})" if check.counts.runner else "green (exit 0)"
    reasons = [check.error, *map(str, check.weakenings[:2]), *check.problems[:2]]
    if check.counts.failed:
        reasons.append(f"{check.counts}: {', '.join(check.failing[:3])}".removesuffix(": "))
    return "red: " + ("; ".join(filter(None, reasons)) or f"exit {check.exit_code}")[:500]


def _close_round(mission: Mission, result: str, fingerprint: str) -> None:
    earlier = tuple(r for r in mission.history[-HISTORY_MAX:] if r.number != mission.round)
    mission.history = (*earlier, Round(mission.round, mission.summary[:300], result, fingerprint))


@fold.on
def _(mission: Mission, event: PlanAccepted) -> None:
    assert mission.check
    mission.plan, mission.base = mission.check, mission.check.tree
    mission.own_tests, mission.appeal = mission.check.added_tests, None


@fold.on
def _(mission: Mission, event: TestChangeRuled) -> None:
    mission.appeal, mission.last_turn, mission.setbacks = None, None, 0
    if event.approved:
        mission.approvals += tuple(Approval(change, "an arbiter") for change in event.weakenings)
        mission.unchecked = True
    else:
        mission.words += (Word(event.seq, f"Your test change was refused: {event.reason}"),)


@fold.on
def _(mission: Mission, event: SpecVerified) -> None:
    mission.verdict, mission.last_turn, mission.setbacks = event, None, 0
    if not event.approved:
        _close_rejected(mission, event)


def _close_rejected(mission: Mission, verdict: SpecVerified) -> None:
    result = f"rejected by the verifier: {verdict.criterion}"[:500]
    _close_round(mission, result, result)


@fold.on
def _(mission: Mission, event: OpinionRequested) -> None:
    mission.opinion = SecondOpinion("requested", green=mission.check, cost_before=mission.cost_usd)


@fold.on
def _(mission: Mission, event: ReviewBriefed) -> None:
    if mission.opinion and mission.opinion.stage == "requested":
        mission.opinion.stage, mission.opinion.brief = "briefed", event


@fold.on
def _(mission: Mission, event: DirectionsGiven) -> None:
    if mission.opinion and mission.opinion.stage == "reviewed":
        mission.opinion.directions = event.directions
        mission.opinion.stage = "directed" if event.directions else "closed"


@fold.on
def _(mission: Mission, event: OpinionDropped) -> None:
    mission.opinion = mission.opinion or SecondOpinion()
    mission.opinion.stage, mission.opinion.dropped = "closed", event.reason
    mission.setbacks = 0


@fold.on
def _(mission: Mission, event: TriggerMeasured) -> None:
    if mission.opinion:
        mission.opinion.stage = "closed"


@fold.on
def _(mission: Mission, event: LandingRequested) -> None:
    _begin(mission, event)
    mission.landing, mission.wait = True, None


@fold.on
def _(mission: Mission, event: LandingFinished) -> None:
    mission.pending = None
    if event.result == "landed":
        mission.landed = event
    elif event.result == "obstructed":
        mission.obstacle, mission.landing = event.detail, False
    elif event.result == "merged":
        mission.onto = mission.origin = event.commit
        mission.latest = event.checkpoint or mission.latest
        mission.base, mission.conflicts, mission.unchecked = event.base, event.conflicts, True
