"""The conversation with the owner, in Slack and on Telegram."""

from typing import Literal

from msgspec import field

from events.base import Event

Service = Literal["slack", "telegram"]
SHARED_COMMAND = "/automata"  # That of every Slack app made before each had its own.


class ChatOpened(Event, frozen=True, tag="chat_opened"):
    """What happens from now on is told. Another `conversation` than before starts afresh."""

    service: Service
    conversation: str
    running: tuple[str, ...] = ()  # Missions that got ahead of the notifier.
    command: str = SHARED_COMMAND  # The app's slash command, as its manifest was printed.


class ChatClosed(Event, frozen=True, tag="chat_closed"):
    service: Service


class ChatHealthChanged(Event, frozen=True, tag="chat_health_changed"):
    service: Service
    part: str
    trouble: str = ""  # Empty when it works again.


class MessageReceived(Event, frozen=True, tag="message_received"):
    """A message from an owner. It is stored before Slack is told that it arrived."""

    key: str  # The same however often, and by whichever way, it is delivered.
    via: Literal["message", "command", "button"]
    user: str
    text: str
    ts: str = ""  # Slack's name for a message, which is also its time.
    thread: str = ""
    subject: str = ""  # What a button is about.
    command: str = ""  # The slash command that Slack delivered it by.
    unaddressed: bool = False  # Other projects read this channel too, and it names none.

    @property
    def reply_thread(self) -> str:
        return self.thread or self.ts


class MessageReferred(Event, frozen=True, tag="message_referred"):
    """A planner task is to say what the message means."""

    key: str
    task: str = field(name="chore")


class MessageHandled(Event, frozen=True, tag="message_handled"):
    """Appended in one step with whatever the message brought about."""

    key: str
    reply: str = ""
    queued: str = ""  # The mission that it became.
    unclear: str = ""  # The owner's words, if the reply asks what they are meant as.


class ThreadOpened(Event, frozen=True, tag="thread_opened"):
    about: str
    ts: str


class NoteSent(Event, frozen=True, tag="note_sent"):
    service: Service
    note: str
    ts: str = ""
    thread: str = ""
    asks: int = 0  # The event that opened the request which it puts.
    skipped: str = ""  # Why it was not sent after all.


class RequestRepeated(Event, frozen=True, tag="request_repeated"):
    request: str


class ButtonsRemoved(Event, frozen=True, tag="buttons_removed"):
    request: str


class DigestMade(Event, frozen=True, tag="digest_made"):
    text: str = ""  # Format 1 stored the whole digest.
    since: float = 0.0
