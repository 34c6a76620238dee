"""Which missions wait for the owner although they ask nothing, and which for a fleet."""

from projections.mission import Mission
from projections.rules.queue import awaits_answer, is_answered
from projections.rules.standing import stopped_dependency
from projections.state import State


def left_to_owner(state: State) -> list[Mission]:
    """The missions that stopped short, until each is retried or cancelled."""
    listed = (each for each in state.missions.unfinished() if each.kind != "planner_task")
    return [mission for mission in listed if _is_left(state, mission)]


def _is_left(state: State, mission: Mission) -> bool:
    if not mission.ended or mission.cancelling or state.requests_of(mission.id):
        return False
    if mission.kind == "run":  # A later pass in the same tree has made it history.
        return mission.id in state.since_pass
    if mission.outcome == "blocked":
        return not awaits_answer(state, mission) and not is_answered(state, mission)
    whole = state.missions.get(mission.queued.part_of)  # It takes over from a part that stopped.
    return not (whole and (whole.lease.epoch or whole.final))


def left_to_fleet(state: State) -> list[str]:
    """The missions and improvements that a fleet would take further by itself."""
    queued = (each for each in state.live_missions() if each.kind == "worktree")
    ready = (mission.id for mission in queued if _would_move(state, mission))
    changes = state.improvements.latest.values()
    to_commit = (each.id for each in changes if each.status in ("applying", "reverting"))
    return sorted({*ready, *state.pulls.waiting, *to_commit})


def _would_move(state: State, mission: Mission) -> bool:
    if mission.cancelling:
        return True
    return is_answered(state, mission) if mission.ended else not stopped_dependency(state, mission)
