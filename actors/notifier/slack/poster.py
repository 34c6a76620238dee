"""Emptying the outbox into Slack, in order and once each, and keeping the edits up to date."""

import time
from collections.abc import Callable
from typing import TypeVar

from actors.notifier.service_thread import ServiceThread
from actors.runtime.port import LogPort
from actors.runtime.site import Site
from adapters.chat.access import ThrottledError
from adapters.chat.slack_api import Json, SlackApi, SlackRefusedError
from adapters.chat.slack_markup import content_of
from events.chat import ButtonsRemoved, NoteSent, ThreadOpened
from events.owner import RequestOpened
from projections.chat import Note
from projections.text.chat_messages import Message, refused, settled, status_message

EDIT_SECONDS = 2.0  # chat.update allows about 50 a minute.
SETTLE_SECONDS = 1.0  # For a post that was on its way when its sender died.
CLOCK_SKEW_SECONDS = 3600
UNKNOWN = Message(())  # Equal to no status, so that the next edit is made.

T = TypeVar("T")
NO_THREAD = ("thread_not_found", "cannot_reply_to_message", "restricted_action_thread_locked")
NO_MESSAGE = ("message_not_found", "cant_update_message", "edit_window_closed")


class SlackPoster(ServiceThread):
    service, part = "slack", "sending"

    def __init__(
        self, site: Site, port: LogPort, api: SlackApi, catch_up: Callable[[], None]
    ) -> None:
        """`catch_up` looks for replies to a post that was in Slack before we knew of it."""
        super().__init__(site, port)
        self._api, self._catch_up = api, catch_up
        # Notes go in order, so only the first can have been posted without being recorded.
        self._doubtful = set(list(self.line.outbox)[:1])
        self._shown: dict[str, Message] = {}  # Mission -> its status message; the oldest first.
        self._edited = 0.0

    def step(self) -> bool:
        if waiting := self.next_note():
            try:
                self._deliver(*waiting)
            except ThrottledError:
                raise
            except Exception:  # In the post or in recording it: either way it may be in Slack.
                self._doubtful.add(waiting[0].id)
                raise
        elif closed := self._closed_requests():
            self._remove_buttons(closed[0])
        elif (stale := self._stale_statuses()) and self._may_edit():
            self._show(stale[0])
        else:
            return False
        return True

    def is_done(self) -> bool:
        return not (self.line.outbox or self._closed_requests() or self._stale_statuses())

    def _deliver(self, note: Note, message: Message | None) -> None:
        with self.port.reading() as state:
            request = state.requests.get(note.subject)
        thread = self._thread_for(note, request)
        if note.kind == "end":
            self._show(note.subject)
        if not message:
            sent = NoteSent(self.service, note.id, skipped="overtaken")
        elif note.kind == "start":  # The status message, which opened the thread, has told of it.
            sent = NoteSent(self.service, note.id)
        else:
            asks = request.seq if request and note.kind == "request" else 0
            ts, thread = self._post_in_or_beside(note, message, thread)
            sent = NoteSent(self.service, note.id, ts, thread, asks)
        self.record(sent)
        if note.id in self._doubtful:
            self._doubtful.remove(note.id)
            self._catch_up()

    def _thread_for(self, note: Note, request: RequestOpened | None) -> str:
        """The thread in which a note is posted. Empty for the channel itself."""
        if note.kind == "reply":
            return note.subject
        with self.port.reading() as state:
            mission = state.missions.get(request.mission if request else note.subject)
            asked = state.chat.talk.asked.get(note.subject)
        if mission and mission.kind != "planner_task":
            return self._open_thread(mission.id, note)
        return asked.ts if asked else ""  # A reminder goes below its request.

    def _post_in_or_beside(self, note: Note, message: Message, thread: str) -> tuple[str, str]:
        """What belongs in a thread that was deleted or locked goes to the channel."""
        try:
            return self._post(note, note.id, message, thread), thread
        except SlackRefusedError as error:
            if not (thread and error.is_final):
                raise
            return self._post(note, note.id, message, ""), ""

    def _open_thread(self, mission: str, note: Note) -> str:
        if mission not in self.state.chat.talk.roots:
            message = self._status(mission)
            self.record(ThreadOpened(mission, self._post(note, mission, message, "")))
            self._shown[mission] = UNKNOWN if note.id in self._doubtful else message
        return self.state.chat.talk.roots[mission]

    def _post(self, note: Note, name: str, message: Message, thread: str) -> str:
        """Post a message once, and return its `ts`, which may be that of an earlier attempt."""
        name = f"{self.line.conversation}-{name}"
        if note.id in self._doubtful:
            time.sleep(SETTLE_SECONDS)
            if found := self._api.find(name, thread, note.time - CLOCK_SKEW_SECONDS):
                return found
        return self._send(message, lambda content: self._api.post(name, content, thread))

    def _send(self, message: Message, call: Callable[[Json], T]) -> T:
        """What Slack refuses goes as plain text, and failing that as a line that says so.

        If that is refused too, the trouble is not the message's, and the error is raised.
        """
        whole = self._content(message)
        for content in (whole, {"text": whole["text"], "blocks": []}):
            try:
                return call(content)
            except SlackRefusedError as error:
                if not error.is_final or error.code in (*NO_THREAD, *NO_MESSAGE):
                    raise
                code = error.code
        return call({"text": self._content(refused(message, code))["text"], "blocks": []})

    def _content(self, message: Message) -> Json:
        return content_of(message, self._api.access.owners, self.line.conversation)

    def _edit(self, ts: str, message: Message) -> None:
        """Replace a posted message's content.

        An edit that can never be made is given up, so that it holds up no other.
        """
        try:
            self._send(message, lambda content: self._api.edit(ts, content))
        except SlackRefusedError as error:
            if not error.is_final:
                raise
        self._edited = time.monotonic()

    def _closed_requests(self) -> list[str]:
        with self.port.reading() as state:
            return [name for name in state.chat.talk.asked if name not in state.requests]

    def _remove_buttons(self, name: str) -> None:
        asked = self.state.chat.talk.asked[name]
        request = self.site.log.event(asked.seq)
        if asked.ts and isinstance(request, RequestOpened):
            self._edit(asked.ts, settled(request, asked.answer))
        self.record(ButtonsRemoved(name))

    def _status(self, mission: str) -> Message:
        with self.port.reading() as state:
            return status_message(state, state.missions[mission])

    def _stale_statuses(self) -> list[str]:
        with self.port.reading() as state:
            active = (m.id for m in state.live_missions() if state.is_active(m))
            names = [name for name in active if name not in self._shown] + list(self._shown)
            posted = (name for name in names if name in state.chat.talk.roots)
            return [name for name in posted if self._shown.get(name) != self._status(name)]

    def _may_edit(self) -> bool:
        return self.port.stopping or time.monotonic() > self._edited + EDIT_SECONDS

    def _show(self, mission: str) -> None:
        """Bring its status message up to date. It is watched for as long as it is live."""
        live, message = mission in self.state.live, self._status(mission)
        if message != self._shown.get(mission):
            self._edit(self.state.chat.talk.roots[mission], message)
        self._shown.pop(mission, None)
        if live:
            self._shown[mission] = message
