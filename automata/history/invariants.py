"""What holds of the supervisor's decisions under any version of its rules."""

from events.base import Event
from events.check_results import FullResult
from events.checks import LandingRequested
from events.missions import MissionEnded
from events.turns import TurnRequested
from projections.mission import Mission
from projections.state import State


def violation(state: State, decision: Event) -> str:
    """Why no rules could decide this from that state. Empty if some could."""
    if not isinstance(decision, MissionEnded | LandingRequested | TurnRequested):
        return ""
    mission = state.missions.get(decision.mission)
    if not mission or mission.final:
        return f"{decision.mission} was not under way."
    cap = mission.settings.budget_usd
    match decision:
        case TurnRequested() if cap is not None and mission.spending.cost_usd >= cap:
            return f"{mission.id} was given a turn when its cap was spent."
        case LandingRequested(catch_up=False) if decision.tree != _green_tree(mission):
            return f"{mission.id} was to land a tree that had not passed its check."
        case MissionEnded(outcome="passed") if mission.kind == "run":
            if _green_tree(mission) is None:
                return f"{mission.id} passed without a green check."
        case MissionEnded(outcome="passed") if mission.kind == "worktree":
            if not (mission.delivery.landed or (mission.pull.closed and mission.pull.revision)):
                return f"{mission.id} passed without having landed."
    return ""


def _green_tree(mission: Mission) -> str | None:
    check = mission.checks.last
    return check.tested if isinstance(check, FullResult) and check.green else None
