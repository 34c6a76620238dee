"""Asking for green work to be delivered, or asking the owner about what stands in the way."""

from actors.supervisor.mission import appeals, faults, steps
from events.base import Event
from events.causes.delivery import CommitBlocked, PushHeld
from events.check_results import FullResult
from events.checks import LandingRequested
from events.missions import MissionEnded
from events.owner import RequestKind, RequestOpened
from projections.mission import Mission
from projections.rules.waivers import is_asked, may_fail
from projections.state import State


def deliver(state: State, mission: Mission, check: FullResult) -> list[Event]:
    obstacle = mission.delivery.obstacle or check.hooks.blocked
    if isinstance(obstacle, CommitBlocked):
        return _await_waiver(state, mission, obstacle)
    if obstacle:
        kind: RequestKind = "push" if isinstance(obstacle, PushHeld) else "landing"
        return appeals.block(state, mission, kind, obstacle)
    return [landing_of(mission)]


def landing_of(mission: Mission, batch: tuple[str, ...] = ()) -> LandingRequested:
    assert mission.checks.last
    step, tree = (mission.effect.step + 1, mission.lease.epoch), mission.checks.last.tested
    timeout = steps.check_timeout(mission, "full") if batch else 0.0
    return LandingRequested(mission.id, *step, tree, batch=batch, timeout=timeout)


def look_for_commit(mission: Mission, now: float) -> list[Event]:
    """A landing that is no longer wanted, and so only finds out whether the last one went through.

    Empty while it is under way, and during the pause after that one.
    """
    failed = mission.effect.fault
    is_early = failed and failed.time <= now < failed.time + faults.PAUSES[0]
    return [] if is_early or mission.effect.pending else [landing_of(mission)]


def catch_up(state: State, mission: Mission) -> list[Event]:
    """The first step of a mission that is taken up again after its branch was delivered."""
    if obstacle := mission.delivery.obstacle:
        return appeals.block(state, mission, "landing", obstacle)
    step, epoch = mission.effect.step + 1, mission.lease.epoch
    return [LandingRequested(mission.id, step, epoch, "", catch_up=True)]


def _await_waiver(state: State, mission: Mission, blocked: CommitBlocked) -> list[Event]:
    """One request stands for every mission that the same hooks or signer hold up."""
    if may_fail(state.waivers, blocked.step):  # The yes came while the step was under way.
        return steps.check(mission, "full")
    parked = MissionEnded(mission.id, "blocked", blocked)
    if is_asked(state.requests.values(), blocked.step):
        return [parked]
    return [RequestOpened(state.next_id("R"), "waiver", blocked), parked]
