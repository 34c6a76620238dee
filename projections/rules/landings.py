"""Rules about a landing that the supervisor, the checker and the commands share."""

from events.check_results import FullResult
from events.checks import LandingRequested
from projections.mission import Mission
from projections.state import State

LOOKS_MAX = 6  # Two more than the tries after which the owner is asked.


def batch_of(state: State, request: LandingRequested) -> list[Mission]:
    """The missions that still wait for the result of this landing, in its order."""
    members = (state.missions[name] for name in request.batch or (request.mission,))
    return [mission for mission in members if _waits_for(mission, request)]


def _waits_for(mission: Mission, request: LandingRequested) -> bool:
    step = mission.effect.pending
    return isinstance(step, LandingRequested) and (
        (step.batch, step.cause) == (request.batch, request.cause)
    )


def is_wanted(state: State, request: LandingRequested) -> bool:
    """Whether the branch may move for it."""
    members = batch_of(state, request)
    return len(members) == max(1, len(request.batch)) and all(
        state.is_active(mission) and (request.catch_up or not is_held_back(mission))
        for mission in members
    )


def is_held_back(mission: Mission) -> bool:
    """Whether something comes before a landing: a cancel, the owner's message, or a new check."""
    return mission.cancelling or bool(mission.owed) or mission.checks.unchecked


def may_have_landed(mission: Mission) -> bool:
    """Whether its last landing broke off, so that only git can say if the branch moved."""
    check = mission.checks.last
    is_green = isinstance(check, FullResult) and check.green
    return is_green and 0 < mission.delivery.broken_off < LOOKS_MAX
