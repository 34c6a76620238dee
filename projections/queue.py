"""Whether the queue can still move without the owner."""

from projections.barriers import HOLDS_EVERYONE
from projections.mission import Mission
from projections.state import State


def is_drained(state: State, since: int) -> bool:
    """`since` is the last event before this fleet started."""
    if not state.supervisor or state.supervisor.seq <= since:
        return False
    held = any(request.kind in HOLDS_EVERYONE for request in state.requests.values())
    if state.is_amending:
        return False
    return not any(_can_move(state, mission, held) for mission in state.live_missions())


def _can_move(state: State, mission: Mission, held: bool) -> bool:
    if mission.cancelling or (mission.pending and state.is_active(mission)):
        return True
    if mission.ended:
        return not mission.queued.in_place and is_answered(state, mission)
    if not state.is_active(mission) or (held and (mission.wait or mission.slot is None)):
        return False
    needed = [state.missions[name] for name in mission.queued.depends_on]
    return any(m.outcome == "cancelled" for m in needed) or all(
        m.outcome == "passed" for m in needed
    )


def is_answered(state: State, blocked: Mission) -> bool:
    """Whether what blocked the mission has been answered."""
    assert blocked.ended
    waiting = any(
        r.mission == blocked.id or r.kind in HOLDS_EVERYONE for r in state.requests.values()
    )
    return not waiting and state.answered > blocked.ended.cause
