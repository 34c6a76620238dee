"""The app's slash command. None of it needs a model, so it works when the cap is spent."""

import re
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from actors.notifier.conversation.incoming import IncomingMessage
from actors.runtime.owner import answer_named, carrying_on, change_cap, find_mission, unfinished
from events.base import Event
from events.chat import MessageHandled
from events.owner import CancelRequested, MissionResumed, RequestAnswered, RequestOpened
from projections.mission import Mission
from projections.rules.owner_messages import Response, answering, pausing
from projections.rules.replies import flagged, is_stop
from projections.rules.settings import Amount
from projections.text.chat_messages import DECISIONS, overview, status_message
from projections.text.formatting import one_line
from toolkit.errors import SetupError

# "R-001 yes" or "R-001: yes". In "R-001 :+1:" the colon is the emoji's.
NAMED_ANSWER = re.compile(r"(?P<name>[^\s:,]+)(?:\s*[:,]\s|[:,])?\s*(?P<text>.*)", re.DOTALL)
USAGE = (
    "status [MISSION]",
    "add GOAL",
    "pause",
    "resume [MISSION]",
    "cancel MISSION",
    "budget USD|none [MISSION]",
    "answer REQUEST [--yes|--no] TEXT",
)


def run_command(incoming: IncomingMessage, command: str) -> list[Event]:
    if is_stop(command):
        return _pause(incoming, "")
    verb, *rest = command.split(maxsplit=1) or [""]
    if verb.lower() not in VERBS:
        return incoming.reply("\n".join(f"{incoming.command} {line}" for line in USAGE))
    return VERBS[verb.lower()](incoming, "".join(rest).strip())


def _status(incoming: IncomingMessage, name: str) -> list[Event]:
    state = incoming.state
    if name:
        return incoming.reply(status_message(state, find_mission(state, name)).parts[0])
    return incoming.reply(overview(state, incoming.now))


def add(incoming: IncomingMessage, goal: str) -> list[Event]:
    queued = incoming.order(goal, incoming.state.next_id("M"))
    reply = f"Queued {queued.mission}: {one_line(goal)}"
    if not incoming.state.standing:
        reply += "\nIt begins once `automata start` is running."
    return [queued, MessageHandled(incoming.message.key, reply, queued.mission)]


def answer(incoming: IncomingMessage, name: str, text: str) -> list[Event]:
    reason, decision = flagged(text)
    response = answer_named(incoming.state, name, reason, incoming.interface, decision)
    first = response.events[0]
    if not isinstance(first, RequestAnswered):
        return incoming.reply(response.text, *response.events)
    reply = f"Noted for {first.request}. {response.text}".rstrip()
    return incoming.reply(reply, *_in_the_words(text, response))


def press(incoming: IncomingMessage, request: RequestOpened, button: str) -> list[Event]:
    response = answering(incoming.state, request, "", incoming.interface, DECISIONS[button])
    return incoming.reply(response.text, *_in_the_words(button, response))


def _in_the_words(text: str, response: Response) -> list[Event]:
    """Read a typed answer's decision.

    The answer keeps the owner's exact text, by which a redacted secret in it is found again.
    """
    return [replace(e, text=text) if isinstance(e, RequestAnswered) else e for e in response.events]


def answer_by_name(incoming: IncomingMessage, words: str) -> list[Event]:
    if not (found := NAMED_ANSWER.fullmatch(words)):
        raise SetupError(f"Name the request: {incoming.command} answer R-001 yes")
    return answer(incoming, found["name"], found["text"])


def how_to_resume(incoming: IncomingMessage, mission: Mission) -> str:
    """A sentence to append, if it has stopped and no answer will set it going."""
    if not mission.ended or mission.outcome == "blocked":
        return ""
    again = f"{incoming.command} resume {mission.id}"
    how = "the same command" if mission.kind == "run" else again
    return f" It has stopped; {how} resumes it."


def _pause(incoming: IncomingMessage, rest: str) -> list[Event]:
    if rest:
        raise SetupError("Nothing was done: pause stops every mission, so it takes no more words.")
    events, text = pausing(incoming.interface)
    return incoming.reply(text, *events)


def _resume(incoming: IncomingMessage, name: str) -> list[Event]:
    if not name:
        return incoming.reply("Carrying on.", *carrying_on(incoming.state))
    mission = unfinished(incoming.state, name)
    if mission.kind == "run":
        raise SetupError(f"{mission.id} belongs to `automata run`. The same command resumes it.")
    if mission.kind == "planner_task":
        raise SetupError(f"{mission.id} was one question to a model, and cannot be resumed.")
    if not mission.ended:
        raise SetupError(f"{mission.id} has not stopped.")
    settings = mission.settings
    if mission.turns.round >= settings.max_loops:
        settings = replace(
            settings, max_loops=mission.turns.round + mission.queued.settings.max_loops
        )
    resumed = MissionResumed(mission.id, settings, mission.policy)
    return incoming.reply(f"Resuming {mission.id}.", resumed)


def _cancel(incoming: IncomingMessage, name: str) -> list[Event]:
    if not name:
        raise SetupError(f"Name the mission: {incoming.command} cancel M-001")
    mission = unfinished(incoming.state, name)
    return incoming.reply(f"Cancelling {mission.id}.", CancelRequested(mission.id))


def _budget(incoming: IncomingMessage, rest: str) -> list[Event]:
    if not rest:
        return _status(incoming, "")
    # The mission may come before the amount, or after it.
    amount, *named = sorted(rest.split(), key=lambda word: word.upper().startswith("M"))
    state, usd, name = incoming.state, _cap_in(amount), " ".join(named)
    if not name and not state.standing:
        name = state.foreground  # `run` has no day's cap.
    changed = change_cap(state, usd, name)
    cap = "lifted" if usd is None else f"${usd:.2f}"
    reply = f"The cap for {changed.mission or 'the day'} is {cap}."
    if changed.mission:
        reply += how_to_resume(incoming, state.missions[changed.mission])
    return incoming.reply(reply, changed)


def _cap_in(word: str) -> float | None:
    if word.lower() == "none":
        return None
    try:
        usd: float = msgspec.convert(float(word.strip("$")), Amount)
    except (ValueError, msgspec.ValidationError):
        raise SetupError('The cap must be a number above 0, or "none".') from None
    return usd


VERBS: dict[str, Callable[[IncomingMessage, str], list[Event]]] = {
    "status": _status,
    "add": add,
    "pause": _pause,
    "stop": _pause,
    "resume": _resume,
    "cancel": _cancel,
    "budget": _budget,
    "answer": answer_by_name,
}
