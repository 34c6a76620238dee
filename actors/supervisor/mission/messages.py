"""Seeing that the agent hears the owner's messages before its mission ends."""

from actors.supervisor.mission import appeals, steps
from events.base import Event
from events.causes.caps import BudgetSpent, Cap, DeadlinePassed, TokensSpent
from events.causes.news import MessageTooLate
from events.causes.requests import MessageUnheard, TurnBrokeOff
from events.owner import Announced
from projections.mission import Mission
from projections.rules.barriers import barrier
from projections.state import State


def before_passing(state: State, mission: Mission, now: float) -> list[Event]:
    """The turn that gives green work the owner's unheard messages, or a request to go without."""
    if not mission.messages.insisted and (why := _obstacle(state, mission, now)):
        return appeals.block(state, mission, "unheard", MessageUnheard(mission.id, why))
    return turn(state, mission, now)


def is_due_before_giving_up(mission: Mission) -> bool:
    """A steering message gets one turn, even where red work would otherwise end."""
    return any(not message.question for message in mission.owed) and not _turn_broke_off(mission)


def turn(state: State, mission: Mission, now: float) -> list[Event]:
    """A turn for the owner's unheard messages.

    With no round left the last one goes on. Only a new message can bring that about again.
    """
    advances = mission.turns.round_done and mission.turns.round < mission.settings.max_loops
    return steps.worker_turn(state, mission, now, "steer", mission.turns.round + advances)


def too_late(mission: Mission) -> list[Event]:
    """The notice of a message that came after the landing could be held back."""
    return [Announced(MessageTooLate(mission.id))] if mission.owed else []


def _obstacle(state: State, mission: Mission, now: float) -> Cap | TurnBrokeOff | None:
    barred = barrier(state, mission, now)
    if barred and isinstance(barred.reason, BudgetSpent | TokensSpent | DeadlinePassed):
        return barred.reason
    if _turn_broke_off(mission) and mission.turns.round >= mission.settings.max_loops:
        return TurnBrokeOff(mission.turns.cut_short[:200])
    return None


def _turn_broke_off(mission: Mission) -> bool:
    """Whether the agent had a turn for the message, and crashed or timed out in it."""
    turn, request = steps.finished_turn(mission, "worker"), mission.turns.last_request
    return bool(turn and request and request.task == "steer" and turn.ending != "completed")
