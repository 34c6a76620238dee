"""How the owner's wishes and the supervisor's decisions change a mission's course."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from events.base import Event, MissionEvent, StepEvent
from events.check_results import FullResult
from events.checks import CheckRequested, LandingRequested
from events.hosts import MissionSent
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
    RolledBack,
    Steered,
)
from events.turns import Spent, TurnRequested
from projections.folds import checks, rulings, turns
from projections.folds.fold import Fold
from projections.mission import Mission
from projections.mission_checks import SecondOpinion
from projections.mission_parts import OwnerMessage

fold: Fold[Mission] = Fold(turns.fold, checks.fold, rulings.fold)
INTENTS = (TurnRequested, CheckRequested, LandingRequested)


def is_stale(mission: Mission, event: MissionEvent) -> bool:
    """Whether it comes too late to count."""
    test = staleness(type(event))
    return bool(test and test(mission, event))


def staleness(kind: type[Event]) -> Callable[[Mission, Any], bool] | None:
    """The test for whether an event of this type comes too late to count.

    Spending has no test: the money is gone, whoever reports it.
    """
    if issubclass(kind, StepEvent) and kind not in INTENTS:
        return _is_for_another_step
    return None if kind is Spent else _is_from_another_runner


def _is_for_another_step(mission: Mission, result: StepEvent) -> bool:
    """Whether a result is for a step other than the pending one.

    A result counts only for the step that is pending, under the lease that asked for it.
    """
    pending = mission.effect.pending
    return not pending or (pending.step, pending.epoch) != (result.step, result.epoch)


def _is_from_another_runner(mission: Mission, event: MissionEvent) -> bool:
    return event.actor != f"runner@{mission.lease.host}" and event.actor.startswith("runner@")


def require_recheck(mission: Mission) -> None:
    """Mark the tree as unchecked.

    Nobody has been watching the tree, so the last verdict may no longer be about it.
    """
    checks = mission.checks
    checks.unchecked = checks.unchecked or bool(mission.turns.last_request)
    checks.preview = checks.preview and replace(checks.preview, is_current=False)


@fold.on
def record_lease_granted(mission: Mission, event: LeaseGranted) -> None:
    if mission.lease.host != event.host:
        mission.turns.session_id = ""  # The conversation stayed on the other host.
    mission.lease.host, mission.lease.epoch, mission.lease.slot = (
        event.host,
        event.epoch,
        event.slot,
    )
    mission.effect.pending, mission.effect.turn_live, mission.messages.told = (
        None,
        False,
        mission.messages.heard,
    )
    require_recheck(mission)


@fold.on
def record_mission_resumed(mission: Mission, event: MissionResumed) -> None:
    if mission.final:
        return
    added = "" if event.drop_added_check else mission.added_check
    commands = (event.settings.test, added)
    if not mission.turns.last_request:
        mission.checks.forget_baseline()  # No work yet, so it starts from today's tree.
    elif mission.checks.baseline and commands != (mission.settings.test, mission.added_check):
        mission.checks.baseline = replace(
            mission.checks.baseline, results=""
        )  # Another command, other tests.
        mission.checks.plan = mission.checks.plan and replace(mission.checks.plan, results="")
    if mission.ended:
        mission.checks.stall_from, mission.turns.plan_attempts = mission.turns.round, 0
    if commands != (mission.settings.test, mission.added_check):
        mission.turns.outdated = event.seq
    if event.without:
        needed = tuple(name for name in mission.queued.depends_on if name not in event.without)
        mission.queued = replace(mission.queued, depends_on=needed)
    old, new = mission.settings, event.settings
    mission.delivery.remake |= (old.prepare, old.copy_files) != (new.prepare, new.copy_files)
    mission.settings, mission.policy = event.settings, event.policy
    mission.deadline, mission.attended, mission.messages.insisted = (
        event.deadline,
        event.attended,
        False,
    )
    mission.added_check, mission.spending.left_subscription = added, False
    _reopen(mission)
    _drop_check(mission)


@fold.on
def record_mission_reopened(mission: Mission, event: MissionReopened) -> None:
    _reopen(mission)


def _reopen(mission: Mission) -> None:
    mission.ended = mission.wait = mission.turns.trouble = mission.effect.fault = None
    mission.turns.setbacks, mission.delivery.obstacle = 0, None
    if not mission.checks.baseline or mission.checks.baseline.error:
        mission.checks.forget_baseline()
    require_recheck(mission)


@fold.on
def record_mission_suspended(mission: Mission, event: MissionSuspended) -> None:
    _drop_check(mission)


def _drop_check(mission: Mission) -> None:
    if isinstance(mission.effect.pending, CheckRequested):
        mission.effect.pending = None


@fold.on
def record_cancel_requested(mission: Mission, event: CancelRequested) -> None:
    mission.cancelling = not mission.final


@fold.on
def record_mission_ended(mission: Mission, event: MissionEnded) -> None:
    mission.ended, mission.effect.pending, mission.lease.slot, mission.wait = (
        event,
        None,
        None,
        None,
    )
    mission.cancelling &= not mission.final
    mission.delivery.landing = mission.effect.turn_live = False
    if mission.final and not mission.may_be_revised:
        forget_work(mission)


def forget_work(mission: Mission) -> None:
    """Only what a listing needs is kept for ever; the log has the rest."""
    mission.checks.forget_baseline()
    mission.checks.plan = mission.checks.opinion = None
    mission.turns.last_request = mission.turns.last_turn = None
    mission.checks.history = mission.messages.received = mission.checks.own_tests = ()
    if mission.outcome == "passed" or mission.kind != "run":
        mission.checks.approvals = ()  # The next `run` asks what a cancelled one was allowed.
    mission.checks.rulings = mission.checks.may_stay_red = mission.checks.in_scope = ()
    mission.policy = mission.turns.no_test = ""


@fold.on
def record_wait_started(mission: Mission, event: WaitStarted) -> None:
    mission.wait, mission.turns.trouble = event, None
    mission.delivery.landing &= (
        not mission.owed
    )  # Others may land while it waits to hear a message.


@fold.on
def record_steered(mission: Mission, event: Steered) -> None:
    mission.messages.received += (OwnerMessage(event.seq, event.text),)


@fold.on
def record_rolled_back(mission: Mission, event: RolledBack) -> None:
    mission.turns.session_id = ""  # The agent remembers files that are gone.
    mission.turns.undos = (
        mission.turns.undos[:-1] if event.round is None else (*mission.turns.undos, event.undo)
    )
    if event.round in (0, 1):
        mission.turns.account = replace(mission.turns.account, provisional=True)
    if event.round == 0 and mission.checks.baseline:
        mission.checks.plan, mission.checks.own_tests, mission.turns.no_test = None, (), ""
        mission.checks.base = mission.checks.baseline.base or mission.checks.baseline.tree
    require_recheck(mission)


@fold.on
def record_mission_reverted(mission: Mission, event: MissionReverted) -> None:
    mission.delivery.reverted = True


@fold.on
def record_opinion_requested(mission: Mission, event: OpinionRequested) -> None:
    checks, opinion = mission.checks, SecondOpinion("requested")
    opinion.cost_before, opinion.provisional = mission.spending.cost_usd, bool(checks.preview)
    if not opinion.provisional:
        assert isinstance(checks.last, FullResult)
        opinion.green = checks.last
    checks.opinion = opinion


@fold.on
def record_review_briefed(mission: Mission, event: ReviewBriefed) -> None:
    if mission.checks.opinion and mission.checks.opinion.stage == "requested":
        mission.checks.opinion.stage, mission.checks.opinion.brief = "briefed", event


@fold.on
def record_directions_given(mission: Mission, event: DirectionsGiven) -> None:
    if mission.checks.opinion and mission.checks.opinion.stage == "reviewed":
        mission.checks.opinion.directions = event.directions
        mission.checks.opinion.stage = "directed" if event.directions else "closed"


@fold.on
def record_opinion_dropped(mission: Mission, event: OpinionDropped) -> None:
    mission.checks.opinion = mission.checks.opinion or SecondOpinion()
    mission.checks.opinion.stage, mission.checks.opinion.dropped = "closed", event.reason
    mission.turns.setbacks = 0


@fold.on
def record_trigger_measured(mission: Mission, event: TriggerMeasured) -> None:
    if mission.checks.opinion:
        mission.checks.opinion.stage = "closed"


@fold.on
def record_mission_sent(mission: Mission, event: MissionSent) -> None:
    mission.effect.sent = event
