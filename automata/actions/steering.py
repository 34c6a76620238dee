"""Answering, steering and resuming, each with what to tell the owner afterwards."""

from actors.owner import Owner, find_mission
from automata.workspace import Opened


def answer_request(opened: Opened, owner: Owner, request: str, text: str) -> str:
    owner.answer(request, text)
    return f"Answered.{if_idle(opened, owner)}"


def steer_mission(opened: Opened, owner: Owner, name: str, text: str) -> str:
    owner.steer(name, text)
    state = owner.view.state
    mission = find_mission(state, name)
    if not mission.ended:
        return f"The agent will hear it before its next request.{if_idle(opened, owner)}"
    if mission.queued.in_place:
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
