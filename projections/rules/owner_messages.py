"""What an answer or a steering message brings about. Every entry point decides it here."""

from typing import NamedTuple

from events.base import Event
from events.checks import LandingRequested
from events.owner import FleetPaused, FleetResumed, RequestAnswered, RequestOpened, Steered
from projections.mission import Mission
from projections.rules.answers import ABOUT_FINISHED_WORK, with_consequences
from projections.rules.replies import (
    CARRY_ON,
    YES,
    approval_in,
    asks_to_wait,
    is_question,
    is_stop,
    reason_in,
)
from projections.rules.requests import NEEDS_CARRY_ON, NEEDS_MENDING, NEEDS_YES_OR_NO
from projections.state import State
from toolkit.errors import SetupError

TEXT_CHARS_MAX = 100_000
MISSION_CHARS_MAX = 200_000  # A fresh session is given all of a mission's messages at once.


class Interface(NamedTuple):
    """Who speaks, and what they type there to give a command."""

    by: str = "owner"
    program: str = "automata"


class Response(NamedTuple):
    events: list[Event]
    text: str  # What the owner is told.

    @property
    def paused(self) -> bool:
        return any(isinstance(event, FleetPaused) for event in self.events)


def pausing(interface: Interface) -> Response:
    """Pause all work, also over a pause that Automata made, since that one lifts itself."""
    text = (
        f"Paused. Agents are interrupted, and nothing is spent until `{interface.program} resume`."
    )
    return Response([FleetPaused()], text)


def answering(
    state: State,
    request: RequestOpened,
    text: str,
    interface: Interface,
    decision: bool | None = None,
) -> Response:
    """Answer a request.

    With a `decision`, from a button or a flag, the text is its reason and is not parsed.
    """
    name = request.request
    if is_stop(text):
        paused = pausing(interface)
        return Response(paused.events, f"{paused.text} {name} stays open.")
    if decision is None:
        decision, reason = _decision_in(request, checked_text(text), interface), reason_in(text)
    else:
        reason = text.strip() and checked_text(text)
        text = ", ".join(filter(None, ("yes" if decision else "no", reason)))
    if decision is False and request.kind in (*NEEDS_CARRY_ON, *NEEDS_MENDING):
        raise _stays_open(request, interface)
    answer = RequestAnswered(name, text.strip(), bool(decision), interface.by, reason)
    answer = with_consequences(state, request, answer)
    if request.kind in NEEDS_CARRY_ON:
        return Response([answer, *[FleetResumed()] * bool(state.paused)], "Carrying on.")
    if decision and reason and request.kind in ABOUT_FINISHED_WORK:
        return Response([answer], "Your reason is only logged: no agent has a turn after this yes.")
    return Response([answer], _if_paused(state, interface))


def _decision_in(request: RequestOpened, text: str, interface: Interface) -> bool | None:
    """The yes or no in an answer.

    None for an answer in the owner's own words, where the request takes one.
    """
    decision = approval_in(text, YES | CARRY_ON if request.kind in NEEDS_CARRY_ON else YES)
    if request.kind in NEEDS_YES_OR_NO:
        if decision is None:
            raise SetupError(
                f'{request.request} needs "yes" or "no". To give any reason with it: '
                f"`{interface.program} answer {request.request} --yes REASON`, or --no."
            )
    elif not decision:
        doubting = request.kind in NEEDS_MENDING and is_question(text)
        if request.kind in NEEDS_CARRY_ON or doubting or asks_to_wait(text):
            raise _stays_open(request, interface)
    return decision


def _stays_open(request: RequestOpened, interface: Interface) -> SetupError:
    name = request.request
    held = f"{request.mission} waits" if request.mission else "nothing is spent"
    how = "give your answer" if request.kind == "question" else 'answer "yes"'
    return SetupError(
        f"{name} stays open, so {held}. When ready, {how}, "
        f"or use `{interface.program} answer {name} --yes TEXT`."
    )


def steering(state: State, mission: Mission, text: str, interface: Interface) -> Response:
    """Send a message to a mission's agent. Its text is empty when the agent will simply hear it."""
    if is_stop(text):
        paused = pausing(interface)
        ending = "" if mission.final else f" `{_cancel(interface)} {mission.id}` ends it for good."
        return Response(paused.events, paused.text + ending)
    if mission.delivery.landed or mission.final:
        raise SetupError(too_late(mission))
    if mission.cancelling or mission.kind == "planner_task":
        what = "is being cancelled" if mission.cancelling else "is one question to a model"
        raise SetupError(f"{mission.id} {what}, so no agent will hear that.")
    text = checked_text(text)
    said = sum(len(message.text) for message in mission.messages.received)
    if said + len(text) > MISSION_CHARS_MAX:
        raise SetupError(
            f"That was not sent. A mission takes {MISSION_CHARS_MAX:,} characters of messages, "
            f"and {mission.id} has had {said:,}. Put long text in a file, and name the file."
        )
    return Response([Steered(mission.id, text)], _if_paused(state, interface))


def is_landing(mission: Mission) -> bool:
    """Whether the branch may move before the checker has read a new message."""
    return isinstance(mission.effect.pending, LandingRequested)


def too_late(mission: Mission) -> str:
    over = f"is over ({mission.outcome})" if mission.final else "has landed"
    return f"{mission.id} {over}, so your message came too late for its agent."


def checked_text(text: str) -> str:
    if not text.strip() or len(text) > TEXT_CHARS_MAX:
        raise SetupError(f"The text must have from 1 to {TEXT_CHARS_MAX:,} characters.")
    return text.strip()


def _cancel(interface: Interface) -> str:
    return (
        f"{interface.program} {'cancel' if interface.program.startswith('/') else 'mission cancel'}"
    )


def _if_paused(state: State, interface: Interface) -> str:
    return f"Work is paused until `{interface.program} resume`." if state.paused else ""
