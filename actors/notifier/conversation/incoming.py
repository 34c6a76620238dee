"""One message from the owner, with all that is needed to respond to it."""

from collections.abc import Callable
from dataclasses import dataclass

from events.base import Event
from events.chat import MessageHandled, MessageReceived
from events.owner import MissionQueued
from projections.rules.owner_messages import Interface
from projections.state import State

# A goal and an id -> the mission, checked as the command line would check it.
Orderer = Callable[[str, str], MissionQueued]


@dataclass(frozen=True)
class IncomingMessage:
    state: State
    message: MessageReceived
    now: float
    order: Orderer

    @property
    def command(self) -> str:
        """This app's slash command."""
        return self.state.chat.talk.command

    @property
    def interface(self) -> Interface:
        return Interface(f"{self.message.user} in Slack", self.command)

    @property
    def topic(self) -> str:
        """The mission or request whose thread the message is in, if any."""
        return self.state.chat.talk.subjects.get(self.message.thread, "")

    @property
    def unclear_words(self) -> str:
        """What the owner wrote earlier in this thread, if we have asked what it is meant as."""
        return self.state.chat.talk.unclear.get(self.message.thread, "")

    def reply(self, text: str, *effects: Event) -> list[Event]:
        return [*effects, MessageHandled(self.message.key, text)]
