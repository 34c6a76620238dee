"""How the events of an agent's turn change a mission."""

from msgspec.structs import replace

from events.causes.caveats import SubscriptionLeft
from events.turns import (
    USES_A_ROUND,
    ContextCompacted,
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
from projections.rules.plans import is_plan_work

fold: Fold[Mission] = Fold()
REASON_CHARS = 1000
SUBAGENT_TOOLS = ("Agent", "Task")
SAID_CHARS = 300
# The request failed, and its prompt stays in the conversation.
API_TROUBLE = ("overloaded", "limited", "no_access")


@fold.on
def record_owner_heard(mission: Mission, event: OwnerHeard) -> None:
    if mission.being_worked_on:
        mission.messages.told = max(mission.messages.told, event.heard)


@fold.on
def record_context_compacted(mission: Mission, event: ContextCompacted) -> None:
    if mission.being_worked_on:
        mission.turns.outdated = event.seq


@fold.on
def record_turn_requested(mission: Mission, event: TurnRequested) -> None:
    mission.begin(event)
    mission.turns.last_request, mission.turns.last_turn = event, None
    mission.wait = mission.turns.trouble = None
    if event.role != "worker":
        return
    mission.settle_appeal()
    mission.turns.worked = event.seq
    mission.turns.said = ""
    mission.turns.planned_only |= event.task == "plan"
    mission.delivery.landing = mission.messages.insisted = False
    mission.turns.round, mission.turns.round_done = event.round, False
    if event.session != mission.turns.session:
        mission.turns.session, mission.turns.session_id = event.session, ""
        mission.turns.session_from = max(event.round, 1)
    if event.task == "directions" and mission.checks.opinion:
        mission.checks.opinion.round = event.round


@fold.on
def record_turn_started(mission: Mission, event: TurnStarted) -> None:
    mission.effect.turn_live, mission.spending.metered, mission.spending.running_calls = (
        True,
        False,
        (),
    )
    if event.cap_usd is not None:
        _note_subscription_left(mission, event)
    if mission.being_worked_on:
        mission.turns.session_id, mission.turns.turn_since_check = event.session_id, True
        mission.turns.caveats = tuple(dict.fromkeys(mission.turns.caveats + event.caveats))
        mission.messages.told = max(mission.messages.told, event.heard)
        mission.turns.checkpoints.setdefault(mission.turns.round, event.checkpoint)


def _note_subscription_left(mission: Mission, event: TurnStarted) -> None:
    if mission.spending.billed_from_usd is None:
        mission.spending.billed_from_usd = mission.spending.cost_usd
    mission.settings = replace(mission.settings, billing="api", budget_usd=event.cap_usd)
    mission.spending.left_subscription = True
    mission.turns.caveats += (SubscriptionLeft(event.billed_to),)


@fold.on
def record_tool_called(mission: Mission, event: ToolCalled) -> None:
    if event.tool not in SUBAGENT_TOOLS:
        mission.spending.running_calls += (event.call,)
    if mission.being_worked_on:
        mission.turns.rounds, mission.checks.unchecked, mission.turns.acted = (
            mission.turns.round,
            True,
            True,
        )


@fold.on
def record_tool_finished(mission: Mission, event: ToolFinished) -> None:
    mission.spending.running_calls = tuple(
        call for call in mission.spending.running_calls if call != event.call
    )
    mission.spending.metered = False


@fold.on
def record_tool_denied(mission: Mission, event: ToolDenied) -> None:
    mission.turns.denials += 1
    if event.ask and all(event.key != asked.key for asked in mission.turns.asked_calls):
        mission.turns.asked_calls += (event,)


@fold.on
def record_grant_used(mission: Mission, event: GrantUsed) -> None:
    mission.turns.grants = tuple(key for key in mission.turns.grants if key != event.key)


@fold.on
def record_spent(mission: Mission, event: Spent) -> None:
    mission.spending.cost_usd = add_usd(mission.spending.cost_usd, event.usd)
    mission.spending.estimated |= event.estimate
    mission.spending.metered = True
    if mission.checks.opinion and mission.turn and mission.turn.role == "verifier":
        mission.checks.opinion.cost_before += event.usd  # It may come before that is measured.
    if not event.estimate:
        mission.spending.last_request_usd, mission.spending.last_request_tokens = (
            event.usd,
            event.tokens,
        )


@fold.on
def record_loop_noticed(mission: Mission, event: LoopNoticed) -> None:
    if event.step == mission.effect.step:
        mission.effect.loop = event.what


@fold.on
def record_interrupt_requested(mission: Mission, event: InterruptRequested) -> None:
    mission.effect.interrupt = event.reason


@fold.on
def record_turn_ended(mission: Mission, event: TurnEnded) -> None:
    request, had_its_chance = mission.turn, event.ending in USES_A_ROUND
    assert request
    mission.effect.pending, mission.effect.turn_live, mission.turns.last_turn = None, False, event
    mission.spending.running_calls = ()
    if event.fault or (not had_its_chance and event.ending not in ("stopped", "lost")):
        mission.turns.trouble = event
    if request.role == "worker":
        _worker_finished(mission, request, event)
        return
    mission.turns.setbacks += event.ending != "stopped"
    if mission.kind == "planner_task":
        mission.answer = event.answer
    if event.tree and mission.checks.last and event.tree != mission.checks.last.tree:
        mission.checks.unchecked = True
    if (
        request.role == "reviewer"
        and mission.checks.opinion
        and event.ending not in ("stopped", "lost")
    ):
        mission.checks.opinion.stage, mission.checks.opinion.review, mission.turns.setbacks = (
            "reviewed",
            event,
            0,
        )
        # A reviewer's trouble costs only the review. A usage limit still holds everyone.
        mission.turns.trouble = event if event.ending == "limited" else None


def _worker_finished(mission: Mission, request: TurnRequested, event: TurnEnded) -> None:
    mission.turns.cut_short = "" if event.ending == "completed" else event.detail or event.ending
    if event.ending in (*USES_A_ROUND, *API_TROUBLE) and mission.turns.outdated < request.seq:
        mission.turns.outdated = 0
    if event.ending == "completed":
        mission.messages.heard = mission.messages.told = max(mission.messages.told, request.seq)
    elif event.ending not in API_TROUBLE:  # The words may not have reached the model: repeat them.
        mission.messages.told = mission.messages.heard
    if event.ending not in USES_A_ROUND:
        mission.turns.setbacks += event.ending != "stopped"
        if event.ending == "hook_stopped":
            mission.turns.rounds = max(mission.turns.round - 1, 0)
        mission.checks.unchecked |= (
            event.ending == "lost"
        )  # Its last call may not have reached the log.
        return
    mission.turns.setbacks, mission.checks.unchecked = 0, True
    mission.turns.planned_only = request.task == "plan"
    if report := event.report:
        mission.turns.account = mission.turns.account.after(report, planning=not request.round)
        mission.delivery.message = report.commit_message or mission.delivery.message
        mission.turns.said = report.summary[:SAID_CHARS]
        mission.turns.appeal = None if report.status in ("done", "no_test") else report
        if report.status == "test_change":
            mission.turns.test_change = report.detail or mission.turns.test_change
        if report.status == "no_test":
            reason = (report.detail or report.summary).strip()[:REASON_CHARS]
            mission.turns.no_test = reason or mission.turns.no_test or "It gave no reason."
            mission.checks.touched |= is_plan_work(mission)
    if (
        mission.checks.opinion
        and mission.checks.opinion.stage == "directed"
        and mission.checks.opinion.round
    ):
        mission.checks.opinion.stage = "followed"
    if report and report.status == "environment":
        mission.turns.rounds = max(mission.turns.round - 1, 0)
        return
    mission.turns.rounds, mission.turns.round_done = mission.turns.round, True
    mission.turns.plan_attempts += request.round == 0
