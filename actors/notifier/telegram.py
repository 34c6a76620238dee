"""Alerts on Telegram. It has no way to look a message up, so an unclear result is sent again."""

from actors.notifier.service_thread import ServiceThread
from actors.runtime.port import LogPort
from actors.runtime.site import Site
from adapters.chat.access import (
    TelegramAccess,
)
from adapters.chat.telegram_api import BadRequestError, call
from events.chat import NoteSent
from projections.text.chat_messages import Message, cut, refused, size_of
from projections.text.formatting import printable

TEXT_MAX = 4096
BETWEEN_PARTS = "\n\n"


class TelegramPoster(ServiceThread):
    service, part = "telegram", "sending"

    def __init__(self, site: Site, port: LogPort, access: TelegramAccess) -> None:
        super().__init__(site, port)
        self._access = access

    def step(self) -> bool:
        if not (waiting := self.next_note()):
            return False
        note, message = waiting
        if message:
            try:
                self._send(message)
            except BadRequestError:  # If this is refused too, the trouble is not the message's.
                self._send(refused(message, "a bad request"))
        self.record(NoteSent(self.service, note.id, skipped="" if message else "overtaken"))
        return True

    def _send(self, message: Message) -> None:
        previews = {"is_disabled": True}
        call(self._access, "sendMessage", text=text_of(message), link_preview_options=previews)

    def is_done(self) -> bool:
        return not self.line.outbox


def text_of(message: Message) -> str:
    parts = [_inert(part) for part in message.parts]
    if message.subject:
        parts.append(f"Answer with `automata answer {message.subject} ...`")
    room = TEXT_MAX - len(BETWEEN_PARTS) * len(parts)
    # Each has an equal share of the room, and what a short one leaves goes to the longer ones.
    shortest_first = sorted(range(len(parts)), key=lambda place: len(parts[place]))
    for done, place in enumerate(shortest_first):
        parts[place] = cut(parts[place], room // (len(parts) - done))
        room -= size_of(parts[place])
    return BETWEEN_PARTS.join(parts)


def _inert(text: str) -> str:
    """The text, made safe to send.

    With no parse mode nothing is markup, but an @name would still ping: a joiner breaks it.
    """
    return printable(text[: TEXT_MAX + 1]).replace("@", "@\u2060")
