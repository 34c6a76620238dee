"""Alerts on Telegram. It has no way to look a message up, so an unclear result is sent again."""

import json
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from actors.loop import Actor
from actors.notifier.access import TIMEOUT_SECONDS, ServiceError, TelegramAccess, ThrottledError
from actors.notifier.courier import Courier
from actors.notifier.markup import cut
from actors.notifier.messages import Message
from actors.notifier.sentences import printable
from events.chat import NoteSent

TEXT_MAX = 4096


class TelegramPoster(Courier):
    service, part = "telegram", "sending"

    def __init__(self, notifier: Actor, access: TelegramAccess) -> None:
        super().__init__(notifier)
        self._access = access

    def step(self) -> bool:
        if not (waiting := self.next_note()):
            return False
        note, message = waiting
        if message:
            previews = {"is_disabled": True}
            call(self._access, "sendMessage", text=text_of(message), link_preview_options=previews)
        self.record(NoteSent(self.service, note.id, skipped="" if message else "overtaken"))
        return True

    def is_done(self) -> bool:
        return not self.line.outbox


def text_of(message: Message) -> str:
    """With no parse mode nothing is markup, but an @name would still ping: a joiner breaks it."""
    how = f"Answer in Slack, or with `automata answer {message.subject} ...`"
    parts = [*message.parts, *[how] * bool(message.subject)]
    room, kept = TEXT_MAX - 2 * len(parts), {}
    for done, (place, part) in enumerate(sorted(enumerate(parts), key=lambda p: len(p[1]))):
        safe = printable(part[: TEXT_MAX + 1]).replace("@", "@\u2060")
        kept[place] = cut(safe, room // (len(parts) - done))
        room -= len(kept[place].encode("utf-16-le", "replace")) // 2
    return "\n\n".join(kept[place] for place in sorted(kept))


def call(access: TelegramAccess, method: str, **arguments: Any) -> None:
    body = json.dumps({"chat_id": access.chat, **arguments}).encode()
    url = f"{access.api_url}/bot{access.token}/{method}"
    try:
        request = Request(url, body, {"Content-Type": "application/json"})
        with urlopen(request, timeout=TIMEOUT_SECONDS):
            pass
    except HTTPError as error:
        raise _refusal(error) from None
    except (OSError, HTTPException, ValueError) as error:
        cause = error if isinstance(error, OSError) else type(error).__name__  # May quote the URL.
        raise ServiceError(f"no answer from Telegram: {cause}") from None


def _refusal(error: HTTPError) -> ServiceError:
    try:
        with error:
            said = json.load(error)
    except (OSError, ValueError):
        said = {}
    if error.code == 429:
        return ThrottledError(float(said.get("parameters", {}).get("retry_after", 30)))
    return ServiceError(f"Telegram answered {error.code}: {said.get('description', error.reason)}")
