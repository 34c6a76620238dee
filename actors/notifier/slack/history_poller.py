"""Catching up from Slack's history, since Slack gives up on an event after five minutes."""

import math
import time

from actors.notifier.service_thread import ServiceThread
from actors.notifier.slack.intake import Intake
from actors.runtime.port import LogPort
from actors.runtime.site import Site
from adapters.chat.slack_api import SlackApi

SWEEP_SECONDS = 300
SWEEP_SECONDS_WITHOUT_SOCKET = 30


class HistoryPoller(ServiceThread):
    service, part = "slack", "catching up"

    def __init__(self, site: Site, port: LogPort, api: SlackApi) -> None:
        super().__init__(site, port)
        self._api, self.intake = api, Intake(site, port, api)
        self._swept_at = -math.inf
        self._to_sweep: list[str] = []  # Threads. An empty name is the channel itself.
        self.socket_hears_all = False

    def sweep_soon(self) -> None:
        self._swept_at = -math.inf
        self.retry_now()

    def step(self) -> bool:
        self.intake.neighbours.look()
        pause = SWEEP_SECONDS if self.socket_hears_all else SWEEP_SECONDS_WITHOUT_SOCKET
        if not self._to_sweep and time.monotonic() > self._swept_at + pause:
            self._swept_at, self._to_sweep = time.monotonic(), self._watched()
        if not self._to_sweep:
            return False
        self._poll(self._to_sweep[0])
        del self._to_sweep[0]
        return True

    def _watched(self) -> list[str]:
        """The channel, then its threads."""
        with self.port.reading() as state:
            talk = state.chat.talk
            unsettled = state.live.keys() | state.requests.keys()
            threads = [ts for ts, subject in talk.subjects.items() if subject in unsettled]
            return list(dict.fromkeys(["", *threads, *reversed(talk.recent)]))

    def _poll(self, thread: str) -> None:
        """Read one thread's new messages from Slack's history.

        A cursor is only a cache: without it more is read, and found to be known.
        """
        log, since = self.site.log, self.line.since
        cursors = log.key(f"chat:cursors:{self.line.conversation}")
        kept = log.ask("HGET", cursors, thread)
        oldest = max(float(kept or 0), since)
        messages = self._api.messages(thread, f"{oldest:.6f}")
        newer = sorted((m for m in messages if float(m["ts"]) > oldest), key=lambda m: m["ts"])
        self.intake.take(*newer)
        if newer:
            log.ask("HSET", cursors, thread, newer[-1]["ts"])
