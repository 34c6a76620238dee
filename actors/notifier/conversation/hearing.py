"""What an owner's message brings about, by where it was written and what it says."""

import re

from actors.approval import approval_in
from actors.notifier.conversation import commands, understanding
from actors.notifier.conversation.occasion import Occasion, Orderer
from actors.notifier.messages import AS_MISSION
from actors.owner import NEEDS_YES_OR_NO, answer_to, steering
from events.base import Event
from events.chat import MessageReceived
from events.errors import SetupError
from events.owner import RequestOpened
from projections.mission import Mission
from projections.state import State

RECORD_SECONDS = 60  # The longest that a reply waits for the log to record what it replies to.
BARE_COMMANDS = ("status", "pause", "resume", "help")
NAMES_A_REQUEST = re.compile(r"R-\d+[\s:,]", re.IGNORECASE)


def hear(state: State, now: float, order: Orderer) -> list[Event]:
    """About one message, since the next must see what this one did."""
    for message in sorted(state.chat.talk.inbox.values(), key=lambda m: float(m.ts or m.time)):
        if _may_answer_unrecorded_post(state, message) and now < message.time + RECORD_SECONDS:
            continue
        occasion = Occasion(state, message, now, order)
        try:
            events = _respond(occasion)
        except SetupError as error:
            events = occasion.reply(str(error))
        except Exception as error:  # noqa: BLE001 - one message must not block the others
            events = occasion.reply(f"That could not be done: {error!r}")
        if events:
            return events
    return []


def _may_answer_unrecorded_post(state: State, message: MessageReceived) -> bool:
    """After a crash, the first note in the outbox may be in Slack before the log says so."""
    talk, note = state.chat.talk, next(iter(state.chat.slack.outbox.values()), None)
    if not note or note.seq > message.seq or message.via != "message" or not message.thread:
        return False
    opens_thread = note.subject in state.missions and note.subject not in talk.roots
    return note.kind == "request" or (opens_thread and message.thread not in talk.subjects)


def _respond(occasion: Occasion) -> list[Event]:
    state, message = occasion.state, occasion.message
    text, topic = message.text, occasion.topic
    if chore := state.chat.talk.referred.get(message.key):
        return understanding.conclude(occasion, state.missions[chore])
    if message.via == "button":
        return _pressed(occasion)
    if message.via == "command" or text.startswith("/automata"):
        return commands.obey(occasion, text.removeprefix("/automata"))
    if not text:
        return occasion.reply("Automata reads only text, not files.")
    if NAMES_A_REQUEST.match(text) and not _is_a_question(text):
        return commands.answer_by_name(occasion, text)
    if topic.startswith("R-"):
        return _below_request(occasion, topic)
    if (mission := state.missions.get(topic)) and not mission.final:
        return _in_thread(occasion, mission)
    if occasion.unclear_words and text.lower().strip(".!") in ("mission", AS_MISSION.lower()):
        return commands.add(occasion, occasion.unclear_words)
    if text.lower() in BARE_COMMANDS:
        return commands.obey(occasion, text)
    return understanding.refer(occasion)


def _is_a_question(text: str) -> bool:
    return any(mark in text for mark in "?？؟")


def _below_request(occasion: Occasion, name: str) -> list[Event]:
    """With no mission to pass a question on to, it must not count as "carry on"."""
    request, text = occasion.state.requests.get(name), occasion.message.text
    if _is_a_question(text) and not (request and request.mission):
        return understanding.refer(occasion)
    return commands.answer(occasion, name, text)


def _pressed(occasion: Occasion) -> list[Event]:
    state, click = occasion.state, occasion.message
    if click.subject:
        if not (request := state.requests.get(click.subject)):
            return occasion.reply(f"{click.subject} was settled already; the first answer counts.")
        return occasion.reply("", answer_to(request, click.text, occasion.speaker))
    if not occasion.unclear_words:
        return occasion.reply("That is settled already.")
    if click.text == AS_MISSION:
        return commands.add(occasion, occasion.unclear_words)
    return understanding.refer(occasion)


def _in_thread(occasion: Occasion, mission: Mission) -> list[Event]:
    """It answers the one request that it can answer, and otherwise steers the mission."""
    state, text = occasion.state, occasion.message.text
    waiting = [r for r in state.requests_of(mission.id) if _was_showing(occasion, r)]
    decided = approval_in(text) is not None
    if len(waiting) == 1 and (decided or waiting[0].kind not in NEEDS_YES_OR_NO):
        return commands.answer(occasion, waiting[0].request, text)
    names = [request.request for request in waiting]
    if waiting and decided:
        return occasion.reply(f'Which one: {" or ".join(names)}? Write "{names[0]} {text[:40]}".')
    reply = f"{mission.id} will hear that."
    if waiting:
        reply += f' {", ".join(names)} is still open: press a button, or write "{names[0]} yes".'
    else:
        reply += commands.how_to_resume(mission)
    return occasion.reply(reply, steering(state, mission.id, text))


def _was_showing(occasion: Occasion, request: RequestOpened) -> bool:
    """A "yes" that was typed before the request was posted is not about it."""
    asked = occasion.state.chat.talk.asked.get(request.request)
    return bool(asked and asked.ts and float(asked.ts) < float(occasion.message.ts))
