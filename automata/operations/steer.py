"""Answering, steering and resuming, each with what to tell the owner afterwards."""

import time
from typing import NamedTuple

from actors.runtime.owner import Owner, find_mission
from automata.workspace import Opened
from projections.mission import Mission
from projections.rules.owner_messages import is_landing, too_late
from projections.state import State
from toolkit.errors import SetupError

LANDING_SECONDS = 5.0


class Steering(NamedTuple):
    """What came of the owner's words to a mission."""

    text: str  # What the owner is told.
    paused: bool = False  # They were taken for a stop.
    routine: bool = False  # The agent hears them next, and there is no more to say.


def answer_request(
    opened: Opened, owner: Owner, request: str, text: str, decision: bool | None = None
) -> str:
    response = owner.answer(request, text, decision)
    if response.paused:
        return response.text
    return f"Answered. {response.text}".rstrip() + if_idle(opened, owner)


def steer_mission(opened: Opened, owner: Owner, name: str, text: str) -> Steering:
    """During a landing it waits a moment, to learn which of the two came first."""
    response = owner.steer(name, text)
    if response.paused:
        return Steering(response.text, paused=True)
    state = owner.view.state
    mission, deadline = find_mission(state, name), time.monotonic() + LANDING_SECONDS
    while is_landing(mission) and opened.is_running(state) and time.monotonic() < deadline:
        owner.view.wait(0.1)
    if mission.delivery.landed:
        raise SetupError(too_late(mission))
    told = f"{_when_heard(state, mission)} {response.text}".rstrip()
    idle = "" if mission.ended else if_idle(opened, owner)
    routine = not (is_landing(mission) or mission.ended or response.text or idle)
    return Steering(told + idle, routine=routine)


def _when_heard(state: State, mission: Mission) -> str:
    if is_landing(mission):
        return (
            f"{mission.id} is landing. Unless the branch has moved already, its agent hears this "
            "first. If not, its gaps say so."
        )
    if not mission.ended:
        return "The agent will hear it before its next request."
    if mission.kind == "run":
        again = "the same `automata run`"
    elif state.requests_of(mission.id):
        again = "your answer in `automata inbox`"
    else:
        again = f"`automata mission retry {mission.id}`"
    return f"{mission.id} has stopped. Its agent will hear this after {again}."


def resume_fleet(opened: Opened, owner: Owner) -> str:
    owner.carry_on()
    return f"Resumed.{if_idle(opened, owner)}"


def if_idle(opened: Opened, owner: Owner) -> str:
    """What to add to a reply when the owner's word will not be acted on yet."""
    if opened.is_running(owner.view.sync()):
        return ""
    return (
        f" Nothing is running in {opened.site.root}: "
        "it takes effect with the next `automata run` or `automata start` there."
    )
