"""Where missions stand in the queue, and whether it can still move without the owner."""

from events.base import Event
from events.causes.delivery import CommitBlocked
from events.causes.endings import CancelledByOwner
from events.missions import MissionEnded
from projections.mission import Mission
from projections.rules import issues
from projections.rules.barriers import holding_everyone, unmetered
from projections.rules.pulls import are_pulls_settled
from projections.rules.splits import open_parts
from projections.rules.waivers import is_asked
from projections.state import State


def is_ready(state: State, mission: Mission) -> bool:
    return not awaited(state, mission)


def awaited(state: State, mission: Mission) -> list[str]:
    """The missions that it cannot start before. It takes over from a part that has failed."""
    needed = mission.queued.depends_on
    unmet = [name for name in needed if state.missions[name].outcome != "passed"]
    return unmet + open_parts(state, mission)


def cancelled_dependency(state: State, mission: Mission) -> str | None:
    needed = mission.queued.depends_on
    return next((name for name in needed if state.missions[name].outcome == "cancelled"), None)


def awaits_answer(state: State, mission: Mission) -> bool:
    reason = mission.ended and mission.ended.reason
    if isinstance(reason, CommitBlocked) and is_asked(state.requests.values(), reason.step):
        return True
    return bool(state.requests_of(mission.id) or holding_everyone(state))


def is_answered(state: State, blocked: Mission) -> bool:
    """Whether what blocked the mission has been answered."""
    assert blocked.ended
    return state.answered > blocked.ended.cause and not awaits_answer(state, blocked)


def is_drained(state: State, since: int) -> bool:
    """Whether no mission can move without the owner.

    `since` is the last event before this fleet started.
    """
    if not state.supervisor or state.supervisor.seq <= since or state.is_amending:
        return False
    can_move = any(_can_move(state, mission) for mission in state.live_missions())
    is_looking = issues.awaits_look(state) and not issues.is_unreachable(state)
    return not (can_move or is_looking) and are_pulls_settled(state)


def _can_move(state: State, mission: Mission) -> bool:
    if mission.cancelling or (mission.effect.pending and state.is_active(mission)):
        return True
    if mission.ended:
        return mission.kind != "run" and is_answered(state, mission)
    if not state.is_active(mission) or issues.is_unconfirmed(state, mission):
        return False
    if (mission.wait or mission.lease.slot is None) and holding_everyone(state):
        return False
    return is_ready(state, mission) or bool(cancelled_dependency(state, mission))


def rank(mission: Mission) -> tuple[bool, bool, int, int]:
    """A `run` first, then the owner's, then by priority, then in order of arrival.

    A part has the place of its whole.
    """
    queued = mission.whole or mission.queued
    return not queued.in_place, queued.source != "owner", -queued.priority, queued.seq


def cancellation(mission: Mission) -> list[Event]:
    """A revision whose request has ended is dropped, and the pass before it stands."""
    ended = MissionEnded(mission.id, "cancelled", mission.withdrawn or CancelledByOwner())
    if mission.pull.closed and mission.pull.revision:
        passed = mission.pull.revision.passed
        ended = MissionEnded(mission.id, "passed", passed.reason, passed.evidence, passed.gaps)
    return [*unmetered(mission), ended]
