"""The notifier: talks with the owner, takes issues, and opens and follows pull requests."""

import hashlib
import threading
import time
import uuid
from collections.abc import Callable
from typing import TYPE_CHECKING

from actors.notifier.conversation.incoming import Orderer
from actors.notifier.conversation.routing import respond
from actors.notifier.conversation.schedule import due
from actors.notifier.service_thread import ServiceThread
from actors.runtime.actor import Actor
from actors.runtime.site import Site
from adapters.chat.access import SlackAccess, TelegramAccess
from adapters.chat.terminal import Terminal
from events.base import Event
from events.chat import SHARED_COMMAND, ChatClosed, ChatOpened, Service
from events.log.stream import FencedError
from projections.rules.issues import is_watching
from projections.state import State

if TYPE_CHECKING:
    from actors.notifier.pulls.follower import Follower

PARTING_SECONDS = 2.5  # A fleet's members are killed after 4.5.


class Notifier(Actor):
    name = "notifier"
    unhurried = True

    def __init__(
        self,
        site: Site,
        *,
        prints: bool,
        slack: SlackAccess | None = None,
        telegram: TelegramAccess | None = None,
        order: Orderer | None = None,
        command: str = SHARED_COMMAND,
    ) -> None:
        """With `prints` it writes progress to the terminal, which `run` does for itself."""
        super().__init__(site)
        self._slack, self._telegram, self._order = slack, telegram, order
        self._standing, self._command = prints, command
        self._threads: list[ServiceThread] = []
        self._follower: Follower | None = None
        if prints:
            self.view.sync()
            self.view.on_event = Terminal().tell

    def start(self) -> None:
        super().start()
        slack, telegram = self._slack, self._telegram
        self._open("slack", (slack.channel or slack.owners[0]) if slack else "")
        self._open("telegram", telegram.chat if telegram else "")

    def serve(self, alive: Callable[[], None] = lambda: None) -> None:
        self.view.sync()
        self._threads = self._make_couriers()
        for thread in self._threads:
            threading.Thread(target=thread.serve, name=thread.part, daemon=True).start()
        super().serve(alive)

    def react(self, state: State, now: float) -> list[Event]:
        if self._standing and not self._follower and (state.pulls.followed or is_watching(state)):
            self._follower = self._start_follower()
        threads: list[ServiceThread | Follower | None] = [*self._threads, self._follower]
        for thread in filter(None, threads):
            if thread.fenced:
                raise FencedError("another notifier has started")
            thread.wake.set()
        if not self._slack or not self._order:
            return []
        return respond(state, now, self._order) or due(state, now)

    def stop(self) -> None:
        """What cannot be sent in a moment stays in the outbox."""
        super().stop()
        deadline = time.monotonic() + PARTING_SECONDS
        try:
            if self._standing:
                self.view.sync()  # The last events are printed too.
            for thread in self._threads:
                self.view.sync()
                thread.wake.set()
                while not (thread.is_done() or thread.is_down()) and time.monotonic() < deadline:
                    time.sleep(0.02)
        finally:
            for thread in self._threads:
                thread.dismiss()

    def _start_follower(self) -> "Follower":
        from actors.notifier.pulls.follower import Follower

        follower = Follower(self.site, self.port, self._order)
        threading.Thread(target=follower.serve, name="github", daemon=True).start()
        return follower

    def _open(self, service: Service, place: str) -> None:
        """Record where the owner is reached: in a channel or chat, or with no `place` nowhere."""
        state = self.view.sync()
        line = state.chat.lines[service]
        if not place:
            if line.open:
                self.writer.commit([ChatClosed(service)])
            return
        conversation = hashlib.sha256(self._origin() + place.encode()).hexdigest()[:12]
        if not line.open or line.conversation != conversation:
            served = state.live_missions() if self._standing else []
            running = tuple(
                m.id for m in served if m.lease.slot is not None and m.kind == "worktree"
            )
            self.writer.commit([ChatOpened(service, conversation, running, self._command)])

    def _origin(self) -> bytes:
        """Kept beside the log, not in it: an imported log must not carry on the conversation."""
        log = self.site.log
        key = log.key("chat:origin")
        log.ask("SET", key, uuid.uuid4().hex, "NX")
        return bytes(log.ask("GET", key))

    def _make_couriers(self) -> list[ServiceThread]:
        """Imported here, so that a `run` without them starts fast."""
        threads: list[ServiceThread] = []
        if self._telegram:
            from actors.notifier.telegram import TelegramPoster

            threads.append(TelegramPoster(self.site, self.port, self._telegram))
        if self._slack:
            from actors.notifier.slack.history_poller import HistoryPoller
            from actors.notifier.slack.listener import SlackListener
            from actors.notifier.slack.poster import SlackPoster
            from adapters.chat.slack_api import SlackApi

            api = SlackApi(self._slack)
            poller = HistoryPoller(self.site, self.port, api)
            poster = SlackPoster(self.site, self.port, api, poller.sweep_soon)
            threads += [poster, poller, SlackListener(self.site, self.port, api, poller, poster)]
        return threads
