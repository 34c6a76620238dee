"""The turn in which a reopened mission's worker is given the feedback."""

from actors.supervisor.mission import steps
from events.base import Event
from events.causes.endings import RoundsUsed
from events.causes.pulls import BaseConflicts
from projections.mission import Mission
from projections.state import State


def is_due(mission: Mission) -> bool:
    """A conflict needs no turn of its own: the check is red until it is settled."""
    revision = mission.pull.revision
    if not revision or revision.heard:
        return False
    return not all(isinstance(each, BaseConflicts) for each in revision.feedback)


def turn(state: State, mission: Mission, now: float) -> list[Event]:
    """It is a round like any other, under the mission's own caps."""
    round = mission.turns.round + mission.turns.round_done
    if round > mission.settings.max_loops:
        return steps.give_up(mission, "exhausted", RoundsUsed(mission.turns.round))
    return steps.worker_turn(state, mission, now, "revise", round)
