"""`/automata ...`. None of it needs a model, so it works when the cap is spent."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from actors.notifier.messages import overview, status_message
from actors.notifier.sentences import one_line
from actors.owner import answer_to, capping, carrying_on, find_mission, open_request, unfinished
from events.base import Event
from events.chat import MessageHandled, MessageReceived
from events.errors import SetupError
from events.owner import CancelRequested, FleetPaused, MissionQueued, MissionResumed
from events.settings import Amount
from projections.mission import Mission
from projections.state import State

# A goal and an id -> the mission, checked as the command line would check it.
Orderer = Callable[[str, str], MissionQueued]

USAGE = """\
/automata status [MISSION]
/automata add GOAL
/automata pause
/automata resume [MISSION]
/automata cancel MISSION
/automata budget USD|none [MISSION]
/automata answer REQUEST TEXT"""


@dataclass(frozen=True)
class Occasion:
    state: State
    message: MessageReceived
    now: float
    order: Orderer

    def reply(self, text: str, *effects: Event) -> list[Event]:
        return [*effects, MessageHandled(self.message.key, text)]


def obey(occasion: Occasion, command: str) -> list[Event]:
    verb, rest = [*command.split(maxsplit=1), "", ""][:2]
    if verb.lower() not in VERBS:
        return occasion.reply(USAGE)
    return VERBS[verb.lower()](occasion, rest.strip())


def status(occasion: Occasion, name: str) -> list[Event]:
    state = occasion.state
    if name:
        return occasion.reply(status_message(state, find_mission(state, name)).parts[0])
    return occasion.reply(overview(state, occasion.now))


def add(occasion: Occasion, goal: str) -> list[Event]:
    queued = occasion.order(goal, occasion.state.next_id("M"))
    reply = f"Queued {queued.mission}: {one_line(goal)}"
    reply += "\nIt begins once `automata start` is running." * (not occasion.state.standing)
    return [queued, MessageHandled(occasion.message.key, reply, queued.mission)]


def answer(occasion: Occasion, words: str) -> list[Event]:
    name, text = re.findall(r"([^\s:,]*)[\s:,]*(.*)", words, re.DOTALL)[0]
    if not name:
        raise SetupError("Name the request: /automata answer R-001 yes")
    request = open_request(occasion.state, name)
    answered = answer_to(request, text, f"{occasion.message.user} in Slack")
    return occasion.reply(f"Noted for {request.request}.", answered)


def how_to_resume(mission: Mission) -> str:
    """A sentence to append, if it has stopped and no answer will set it going."""
    if not mission.ended or mission.outcome == "blocked":
        return ""
    how = "the same command" if mission.queued.in_place else f"/automata resume {mission.id}"
    return f" It has stopped; {how} resumes it."


def _pause(occasion: Occasion, rest: str) -> list[Event]:
    if rest:
        raise SetupError("/automata pause stops every mission, so it takes no more words.")
    return occasion.reply("Paused. Nothing is spent until /automata resume.", FleetPaused())


def _resume(occasion: Occasion, name: str) -> list[Event]:
    if not name:
        return occasion.reply("Carrying on.", *carrying_on(occasion.state))
    mission = unfinished(occasion.state, name)
    if mission.queued.in_place:
        raise SetupError(f"{mission.id} belongs to `automata run`. The same command resumes it.")
    if not mission.ended:
        raise SetupError(f"{mission.id} has not stopped.")
    settings = mission.settings
    if mission.round >= settings.max_loops:
        settings = replace(settings, max_loops=mission.round + mission.queued.settings.max_loops)
    resumed = MissionResumed(mission.id, settings, mission.policy)
    return occasion.reply(f"Resuming {mission.id}.", resumed)


def _cancel(occasion: Occasion, name: str) -> list[Event]:
    if not name:
        raise SetupError("Name the mission: /automata cancel M-001")
    mission = unfinished(occasion.state, name)
    return occasion.reply(f"Cancelling {mission.id}.", CancelRequested(mission.id))


def _budget(occasion: Occasion, rest: str) -> list[Event]:
    state, words = occasion.state, sorted(rest.split(), key=lambda word: word[0] in "Mm")
    if not words:
        return status(occasion, "")
    amount, name = words[0].lower().strip("$"), " ".join(words[1:])
    try:
        usd = None if amount == "none" else msgspec.convert(float(amount), Amount)
    except (ValueError, msgspec.ValidationError):
        raise SetupError('The cap must be a number above 0, or "none".') from None
    name = name or ("" if state.standing else state.foreground)  # `run` has no day's cap.
    changed = capping(state, usd, name)
    cap = "lifted" if usd is None else f"${usd:.2f}"
    reply = f"The cap for {changed.mission or 'the day'} is {cap}."
    mission = state.missions.get(changed.mission)
    return occasion.reply(reply + (how_to_resume(mission) if mission else ""), changed)


VERBS: dict[str, Callable[[Occasion, str], list[Event]]] = {
    "status": status,
    "add": add,
    "pause": _pause,
    "resume": _resume,
    "cancel": _cancel,
    "budget": _budget,
    "answer": answer,
}
