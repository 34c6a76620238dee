"""What explains a mission's standing and is in no ending: a denial, or a rollback."""

from events.check_results import JudgedResult
from events.checks import CheckFinished
from events.missions import MissionEnded
from events.owner import RolledBack
from events.turns import ToolDenied
from projections.folds.fold import Fold
from projections.state import State

fold: Fold[State] = Fold()


@fold.on
def record_tool_denied(state: State, event: ToolDenied) -> None:
    mission = state.missions[event.mission]
    if mission.being_worked_on:
        state.denials[mission.id] = (mission.turns.round, event)


@fold.on
def record_check_finished(state: State, event: CheckFinished) -> None:
    """A denial is forgotten once the work has got past it: with a pass, or in a later round."""
    if event.mission in state.denials and isinstance(check := event.result, JudgedResult):
        is_later = state.missions[event.mission].turns.round > state.denials[event.mission][0]
        if check.green or (is_later and check.touched):
            del state.denials[event.mission]


@fold.on
def record_mission_ended(state: State, event: MissionEnded) -> None:
    if state.missions[event.mission].final:
        state.denials.pop(event.mission, None)


@fold.on
def record_rolled_back(state: State, event: RolledBack) -> None:
    if event.round is not None:
        state.rollbacks.append(event)
    elif own := [each for each in state.rollbacks if each.mission == event.mission]:
        state.rollbacks.remove(own[-1])
