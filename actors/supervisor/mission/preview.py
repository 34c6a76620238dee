"""The turns of the reviewer and the judge, taken while the whole suite runs."""

from actors.supervisor.mission import judge, steps
from events.base import Event
from events.opinions import OpinionRequested
from projections.mission import Mission
from projections.rules.barriers import barrier
from projections.rules.previews import is_judged_next, is_reviewed_next
from projections.state import State


def meanwhile(state: State, mission: Mission, now: float) -> list[Event] | None:
    """None once the check is to be asked for its verdict. Any trouble waits for that too."""
    if not (preview := mission.checks.preview):
        return None
    if mission.stage in ("requested", "reviewed"):
        return []  # The trigger's move.
    is_held = mission.owed or mission.turns.setbacks or barrier(state, mission, now)
    if is_held or not preview.is_current:
        return None
    if is_reviewed_next(mission):
        if mission.stage == "none":
            return [OpinionRequested(mission.id)]
        return steps.read_only_turn(state, mission, now, "reviewer", "review")
    if is_judged_next(mission) and not mission.checks.ruling("goal"):
        return judge.ask(state, mission, now)
    return None
