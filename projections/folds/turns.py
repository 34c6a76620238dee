"""How the events of an agent's turn change a mission."""

from msgspec.structs import replace

from events.settings import Settings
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
from projections.cost import add_usd
from projections.folds.fold import Fold
from projections.mission import Mission

fold: Fold[Mission] = Fold()
SUBAGENT_TOOLS = ("Agent", "Task")
# The request failed, and its prompt stays in the conversation.
API_TROUBLE = ("overloaded", "limited", "no_access")


@fold.on
def record_owner_heard(mission: Mission, event: OwnerHeard) -> None:
    if mission.being_worked_on:
        mission.told = max(mission.told, event.heard)


@fold.on
def record_turn_requested(mission: Mission, event: TurnRequested) -> None:
    mission.begin(event)
    mission.last_request, mission.last_turn = event, None
    mission.wait = mission.trouble = None
    if event.role != "worker":
        return
    mission.appeal, mission.landing, mission.insisted = None, False, False
    mission.round, mission.round_done = event.round, False
    if event.session != mission.session:
        mission.session, mission.session_id = event.session, ""
        mission.session_from = max(event.round, 1)
    if event.task == "directions" and mission.opinion:
        mission.opinion.round = event.round


@fold.on
def record_turn_started(mission: Mission, event: TurnStarted) -> None:
    mission.turn_live, mission.metered, mission.running_calls = True, False, ()
    if event.billed_to and mission.settings.billing == "subscription":
        _leave_subscription(mission, event.billed_to)
    if mission.being_worked_on:
        mission.session_id, mission.turn_since_check = event.session_id, True
        mission.caveats = tuple(dict.fromkeys(mission.caveats + event.caveats))
        mission.told = max(mission.told, event.heard)
        mission.checkpoints.setdefault(mission.round, event.checkpoint)


def _leave_subscription(mission: Mission, payer: str) -> None:
    """The default cap applies to what is spent from here on, unless the owner gave one."""
    if mission.billed_from_usd is None:  # A resumed mission does not get that afresh.
        mission.billed_from_usd = mission.cost_usd
    usual = add_usd(mission.billed_from_usd, Settings().budget_usd or 0)
    cap = mission.settings.budget_usd or usual
    mission.settings = replace(mission.settings, billing="api", budget_usd=cap)
    mission.left_subscription = True
    mission.caveats += (f"it was ordered on a subscription, but billed to {payer}, under a cap",)


@fold.on
def record_tool_called(mission: Mission, event: ToolCalled) -> None:
    if event.tool not in SUBAGENT_TOOLS:
        mission.running_calls += (event.call,)
    if mission.being_worked_on:
        mission.rounds, mission.unchecked, mission.acted = mission.round, True, True


@fold.on
def record_tool_finished(mission: Mission, event: ToolFinished) -> None:
    mission.running_calls = tuple(call for call in mission.running_calls if call != event.call)
    mission.metered = False


@fold.on
def record_tool_denied(mission: Mission, event: ToolDenied) -> None:
    mission.denials += 1
    if event.ask and all(event.key != asked.key for asked in mission.asked_calls):
        mission.asked_calls += (event,)


@fold.on
def record_grant_used(mission: Mission, event: GrantUsed) -> None:
    mission.grants = tuple(key for key in mission.grants if key != event.key)


@fold.on
def record_spent(mission: Mission, event: Spent) -> None:
    mission.cost_usd = add_usd(mission.cost_usd, event.usd)
    mission.estimated |= event.estimate
    mission.metered = True
    if not event.estimate:
        mission.last_request_usd, mission.last_request_tokens = event.usd, event.tokens


@fold.on
def record_loop_noticed(mission: Mission, event: LoopNoticed) -> None:
    if event.step == mission.step:
        mission.loop = event.what


@fold.on
def record_interrupt_requested(mission: Mission, event: InterruptRequested) -> None:
    mission.interrupt = event.reason


@fold.on
def record_turn_ended(mission: Mission, event: TurnEnded) -> None:
    request, had_its_chance = mission.turn, event.ending in USES_A_ROUND
    assert request
    mission.pending, mission.turn_live, mission.last_turn = None, False, event
    mission.running_calls = ()
    if event.fault or (not had_its_chance and event.ending not in ("stopped", "lost")):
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
    if event.ending == "completed":
        mission.heard = mission.told = max(mission.told, request.seq)
    elif event.ending not in API_TROUBLE:  # The words may not have reached the model: repeat them.
        mission.told = mission.heard
    if event.ending not in USES_A_ROUND:
        mission.setbacks += event.ending != "stopped"
        if event.ending == "hook_stopped":
            mission.rounds = max(mission.round - 1, 0)
        mission.unchecked |= event.ending == "lost"  # Its last call may not have reached the log.
        return
    mission.setbacks, mission.unchecked = 0, True
    if report := event.report:
        mission.summary = report.summary or mission.summary
        mission.appeal = report if report.status != "done" else None
    if mission.opinion and mission.opinion.stage == "directed" and mission.opinion.round:
        mission.opinion.stage = "followed"
    if report and report.status == "environment":
        mission.rounds = max(mission.round - 1, 0)
        return
    mission.rounds, mission.round_done = mission.round, True
    mission.plan_attempts += request.round == 0
