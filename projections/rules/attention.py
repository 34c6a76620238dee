"""Which missions wait for the owner although they ask nothing."""

from projections.mission import Mission
from projections.rules.queue import awaits_answer, is_answered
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
    return True
