"""What an owner's message brings about, by where it was written and what it says."""

import re

from actors.notifier.conversation import classification, commands
from actors.notifier.conversation.incoming import IncomingMessage, Orderer
from events.base import Event
from events.chat import SHARED_COMMAND, MessageReceived
from events.owner import RequestOpened
from projections.mission import Mission
from projections.rules.owner_messages import is_landing, steering, too_late
from projections.rules.replies import approval_in, flagged, is_question, is_stop
from projections.rules.requests import NEEDS_YES_OR_NO
from projections.state import State
from projections.text.chat_messages import AS_MISSION
from toolkit.errors import SetupError

RECORD_SECONDS = 60  # The longest that a reply waits for the log to record what it replies to.
SHOWING_SECONDS = 2  # From an ending to its post.
BARE_COMMANDS = ("status", "resume", "help")
SLASH = re.compile(r"(/automata[\w-]*)(.*)", re.DOTALL)
NAMES_A_REQUEST = re.compile(r"R-\d+[\s:,]", re.IGNORECASE)


def respond(state: State, now: float, order: Orderer) -> list[Event]:
    """Respond to the next unhandled message. One at a time, since the next must see what it did."""
    inbox = sorted(state.chat.talk.inbox.values(), key=lambda m: float(m.ts or m.time))
    urgent = any(is_stop(message.text) for message in inbox)
    for message in inbox:
        patient = not urgent and now < message.time + RECORD_SECONDS
        if patient and _may_answer_unrecorded_post(state, message):
            continue
        incoming = IncomingMessage(state, message, now, order)
        try:
            events = _respond(incoming)
        except SetupError as error:
            events = incoming.reply(str(error))
        except Exception as error:  # noqa: BLE001 - one message must not block the others
            events = incoming.reply(f"That could not be done: {error!r}")
        if events:
            return events
    return []


def _may_answer_unrecorded_post(state: State, message: MessageReceived) -> bool:
    """Whether the message may reply to a post that the log does not record yet.

    After a crash, the first note in the outbox may be in Slack before the log says so.
    """
    talk, note = state.chat.talk, next(iter(state.chat.slack.outbox.values()), None)
    if not note or note.seq > message.seq or message.via != "message" or not message.thread:
        return False
    opens_thread = note.subject in state.missions and note.subject not in talk.roots
    return note.kind == "request" or (opens_thread and message.thread not in talk.subjects)


def _respond(incoming: IncomingMessage) -> list[Event]:
    state, message = incoming.state, incoming.message
    if task := state.chat.talk.referred.get(message.key):
        return classification.conclude(incoming, state.missions[task])
    if message.via == "button":
        return _pressed(incoming)
    if (command := _command_in(incoming)) is not None:
        return commands.run_command(incoming, command)
    return _to_words(incoming)


def _command_in(incoming: IncomingMessage) -> str | None:
    """The command that a message gives, if any.

    Raises if the message may be meant for another project. A stop is for all that read it.
    """
    message, ours = incoming.message, incoming.command
    text, typed = message.text, SLASH.match(message.text)
    if message.via == "command":
        return text
    if is_stop(text):  # Below a request, the reply also says that it stays open.
        return None if incoming.topic in incoming.state.requests else text
    if message.unaddressed and not (typed and typed[1] == ours != SHARED_COMMAND):
        raise SetupError(
            "Several projects use this channel, so nothing was done here. Mention this app, "
            "or write in one of its threads."
        )
    if typed and typed[1] not in (ours, SHARED_COMMAND):
        raise SetupError(f"Nothing was done: this project's command is {ours}.")
    if incoming.state.paused and text.lower().strip(".!") == "resume":
        return "resume"
    return typed[2] if typed else None


def _to_words(incoming: IncomingMessage) -> list[Event]:
    text, topic = incoming.message.text, incoming.topic
    if not text:
        return incoming.reply("Automata reads only text, not files.")
    if NAMES_A_REQUEST.match(text) and not is_question(text):
        return commands.answer_by_name(incoming, text)
    if topic.startswith("R-"):
        return _below_request(incoming, topic)
    if mission := incoming.state.missions.get(topic):
        if not mission.final:
            return _in_thread(incoming, mission)
        if _was_written_before_the_end(incoming.message, mission):
            raise SetupError(too_late(mission))
    if incoming.unclear_words and text.lower().strip(".!") in ("mission", AS_MISSION.lower()):
        return commands.add(incoming, incoming.unclear_words)
    if text.lower() in BARE_COMMANDS:
        return commands.run_command(incoming, text)
    return classification.refer(incoming)


def _was_written_before_the_end(message: MessageReceived, mission: Mission) -> bool:
    """Whether a message predates its mission's end, and so was meant for the agent.

    Then it was meant for the agent, and must not be read as a new mission.
    """
    return bool(mission.ended and float(message.ts) <= mission.ended.time + SHOWING_SECONDS)


def _below_request(incoming: IncomingMessage, name: str) -> list[Event]:
    """Respond to a message in the thread of a request that has no mission.

    With no mission to pass a question on to, it must not count as "carry on".
    """
    request, text = incoming.state.requests.get(name), incoming.message.text
    if is_question(text) and not is_stop(text) and not (request and request.mission):
        return classification.refer(incoming)
    return commands.answer(incoming, name, text)


def _pressed(incoming: IncomingMessage) -> list[Event]:
    state, click = incoming.state, incoming.message
    if click.subject:
        if not (request := state.requests.get(click.subject)):
            return incoming.reply(f"{click.subject} was settled already; the first answer counts.")
        return commands.press(incoming, request, click.text)
    if not incoming.unclear_words:
        return incoming.reply("That is settled already.")
    if click.text == AS_MISSION:
        return commands.add(incoming, incoming.unclear_words)
    return classification.refer(incoming)


def _in_thread(incoming: IncomingMessage, mission: Mission) -> list[Event]:
    """Respond to a message in a mission's thread: answer its one open request, or else steer it."""
    state, text = incoming.state, incoming.message.text
    waiting = [r for r in state.requests_of(mission.id) if _was_showing(incoming, r)]
    decided = approval_in(text) is not None or flagged(text)[1] is not None
    if len(waiting) == 1 and (decided or waiting[0].kind not in NEEDS_YES_OR_NO):
        return commands.answer(incoming, waiting[0].request, text)
    names = [request.request for request in waiting]
    if waiting and decided:
        return incoming.reply(f'Which one: {" or ".join(names)}? Write "{names[0]} {text[:40]}".')
    response = steering(state, mission, text, incoming.interface)
    reply = f"{mission.id} will hear that."
    if is_landing(mission):
        reply = f"{mission.id} is landing. It will hear that first, unless you are told otherwise."
    if waiting:
        reply += f' {", ".join(names)} is still open: press a button, or write "{names[0]} yes".'
    else:
        reply += commands.how_to_resume(incoming, mission)
    return incoming.reply(f"{reply} {response.text}".rstrip(), *response.events)


def _was_showing(incoming: IncomingMessage, request: RequestOpened) -> bool:
    """A "yes" that was typed before the request was posted is not about it."""
    asked = incoming.state.chat.talk.asked.get(request.request)
    return bool(asked and asked.ts and float(asked.ts) < float(incoming.message.ts))
