"""How the owner's wishes and the supervisor's decisions change a mission's course."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from events.base import Event, MissionEvent, StepEvent
from events.checks import CheckRequested, LandingRequested
from events.missions import LeaseGranted, MissionEnded, MissionReopened, WaitStarted
from events.opinions import (
    DirectionsGiven,
    OpinionDropped,
    OpinionRequested,
    ReviewBriefed,
    TriggerMeasured,
)
from events.owner import (
    CancelRequested,
    MissionResumed,
    MissionReverted,
    MissionSuspended,
    PlannerTask,
    RolledBack,
    Steered,
)
from events.turns import Spent, TurnRequested
from projections.folds import checks, turns
from projections.folds.fold import Fold
from projections.mission import Mission, OwnerMessage, SecondOpinion

fold: Fold[Mission] = Fold(turns.fold, checks.fold)
INTENTS = (TurnRequested, CheckRequested, LandingRequested)


def is_stale(mission: Mission, event: MissionEvent) -> bool:
    """Whether it comes too late to count."""
    test = staleness(type(event))
    return bool(test and test(mission, event))


def staleness(kind: type[Event]) -> Callable[[Mission, Any], bool] | None:
    """Spending has no test: the money is gone, whoever reports it."""
    if issubclass(kind, StepEvent) and kind not in INTENTS:
        return _is_for_another_step
    return None if kind is Spent else _is_from_another_runner


def _is_for_another_step(mission: Mission, result: StepEvent) -> bool:
    """A result counts only for the step that is pending, under the lease that asked for it."""
    pending = mission.pending
    return not pending or (pending.step, pending.epoch) != (result.step, result.epoch)


def _is_from_another_runner(mission: Mission, event: MissionEvent) -> bool:
    return event.actor != f"runner@{mission.host}" and event.actor.startswith("runner@")


def require_recheck(mission: Mission) -> None:
    """Nobody has been watching the tree, so the last verdict may no longer be about it."""
    mission.unchecked = mission.unchecked or bool(mission.last_request)


@fold.on
def record_lease_granted(mission: Mission, event: LeaseGranted) -> None:
    if mission.host != event.host:
        mission.session_id = ""  # The conversation stayed on the other host.
    mission.host, mission.epoch, mission.slot = event.host, event.epoch, event.slot
    mission.pending, mission.turn_live, mission.told = None, False, mission.heard
    require_recheck(mission)


@fold.on
def record_mission_resumed(mission: Mission, event: MissionResumed) -> None:
    if mission.final:
        return
    if not mission.last_request:
        mission.baseline = mission.check = None  # No work yet, so it starts from today's tree.
    elif mission.baseline and event.settings.test != mission.settings.test:
        mission.baseline = replace(mission.baseline, results="")  # Another command, other tests.
        mission.plan = mission.plan and replace(mission.plan, results="")
    if mission.ended:
        mission.stall_from, mission.plan_attempts = mission.round, 0
    old, new = mission.settings, event.settings
    mission.remake |= (old.prepare, old.copy_files) != (new.prepare, new.copy_files)
    mission.settings, mission.policy = event.settings, event.policy
    mission.deadline, mission.attended, mission.insisted = event.deadline, event.attended, False
    mission.left_subscription = False
    _reopen(mission)
    _drop_check(mission)


@fold.on
def record_mission_reopened(mission: Mission, event: MissionReopened) -> None:
    _reopen(mission)


def _reopen(mission: Mission) -> None:
    mission.ended = mission.wait = mission.trouble = mission.fault = None
    mission.setbacks, mission.obstacle = 0, ""
    if mission.baseline and mission.baseline.error:
        mission.baseline = mission.check = None
    require_recheck(mission)


@fold.on
def record_mission_suspended(mission: Mission, event: MissionSuspended) -> None:
    _drop_check(mission)


def _drop_check(mission: Mission) -> None:
    if isinstance(mission.pending, CheckRequested):
        mission.pending = None


@fold.on
def record_cancel_requested(mission: Mission, event: CancelRequested) -> None:
    mission.cancelling = not mission.final


@fold.on
def record_mission_ended(mission: Mission, event: MissionEnded) -> None:
    mission.ended, mission.pending, mission.slot, mission.wait = event, None, None, None
    mission.cancelling &= not mission.final
    mission.landing = mission.turn_live = False
    if mission.final:  # Only what a listing needs is kept for ever; the log has the rest.
        mission.baseline = mission.plan = mission.check = mission.opinion = None
        mission.last_request = mission.last_turn = mission.verdict = None
        mission.history = mission.words = mission.own_tests = ()
        if event.outcome == "passed" or not mission.queued.in_place:
            mission.approvals = ()  # The next `run` asks what a cancelled one was allowed.
        mission.policy = mission.refusal = ""
    if chore := mission.queued.chore:
        mission.queued = replace(mission.queued, chore=PlannerTask(chore.prompt, {}, {}))


@fold.on
def record_wait_started(mission: Mission, event: WaitStarted) -> None:
    mission.wait, mission.trouble = event, None
    mission.landing &= not mission.owed  # Others may land while it waits to hear a message.


@fold.on
def record_steered(mission: Mission, event: Steered) -> None:
    mission.words += (OwnerMessage(event.seq, event.text),)


@fold.on
def record_rolled_back(mission: Mission, event: RolledBack) -> None:
    mission.session_id = ""  # The agent remembers files that are gone.
    mission.undos = mission.undos[:-1] if event.round is None else (*mission.undos, event.undo)
    if event.round == 0 and mission.baseline:
        mission.plan, mission.own_tests = None, ()
        mission.base = mission.baseline.base or mission.baseline.tree
    require_recheck(mission)


@fold.on
def record_mission_reverted(mission: Mission, event: MissionReverted) -> None:
    mission.reverted = True


@fold.on
def record_opinion_requested(mission: Mission, event: OpinionRequested) -> None:
    mission.opinion = SecondOpinion("requested", green=mission.check, cost_before=mission.cost_usd)


@fold.on
def record_review_briefed(mission: Mission, event: ReviewBriefed) -> None:
    if mission.opinion and mission.opinion.stage == "requested":
        mission.opinion.stage, mission.opinion.brief = "briefed", event


@fold.on
def record_directions_given(mission: Mission, event: DirectionsGiven) -> None:
    if mission.opinion and mission.opinion.stage == "reviewed":
        mission.opinion.directions = event.directions
        mission.opinion.stage = "directed" if event.directions else "closed"


@fold.on
def record_opinion_dropped(mission: Mission, event: OpinionDropped) -> None:
    mission.opinion = mission.opinion or SecondOpinion()
    mission.opinion.stage, mission.opinion.dropped = "closed", event.reason
    mission.setbacks = 0


@fold.on
def record_trigger_measured(mission: Mission, event: TriggerMeasured) -> None:
    if mission.opinion:
        mission.opinion.stage = "closed"
