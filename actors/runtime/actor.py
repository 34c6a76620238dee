"""The loop that every actor runs: fold, react, commit."""

import threading
import time
import traceback
from collections.abc import Callable

from actors.runtime.port import LogPort
from actors.runtime.site import Site
from events.base import Event
from events.log.codec import UnstorableError
from events.log.ordering import needs_whole_log
from events.log.stream import FencedError, Log, OvertakenError, Writer
from events.system import ActorFailed, ActorStarted
from projections.state import State
from toolkit.errors import SetupError

TICK_SECONDS = 1.0
GATHER_SECONDS = 0.04
BEAT_SECONDS = 5.0
LEASE_SECONDS = 15.0  # A host that is silent for this long is taken for dead.


class Actor:
    """The base class of the six actors.

    `react` never waits for an agent or a test: it starts the work, which reports as events.
    """

    name: str
    per_host = False
    # It lets events gather, which leaves the processor to those in a round's way.
    unhurried = False
    writer: Writer

    def __init__(self, site: Site) -> None:
        self.site = site
        self.view = site.view()
        self.greeting: Event = ActorStarted(site.host)
        self.stopping = threading.Event()
        self.port = LogPort(self.view, lambda: self.writer, self.stopping)
        self._complaint = ""

    @property
    def title(self) -> str:
        return f"{self.name}@{self.site.host}" if self.per_host else self.name

    def react(self, state: State, now: float) -> list[Event]:
        raise NotImplementedError

    def start(self) -> None:
        """Take the place of any earlier process of this actor."""
        require_not_elsewhere(self.site, self.title, f"This workspace's {self.name}")
        self.writer = self.site.log.claim(self.title)
        beat(self.site.log, self.title, self.site.host)
        self.writer.commit([self.greeting])

    def stop(self) -> None:
        """End whatever this actor started. May be called from another thread."""
        self.stopping.set()

    def serve(self, alive: Callable[[], None] = lambda: None) -> None:
        beaten = time.monotonic()
        self.view.sync()
        while not self.stopping.is_set():
            if self.step():
                self.view.sync()  # It never decides again without having read its own decision.
            else:
                self.view.save_if_due()
                if self.unhurried:
                    self.stopping.wait(GATHER_SECONDS)
                self.view.wait(TICK_SECONDS)
            if time.monotonic() - beaten >= BEAT_SECONDS:
                beaten = time.monotonic()
                self.site.log.require_whole()  # An actor that only reads would never notice.
                beat(self.site.log, self.title, self.site.host)
                alive()

    def step(self) -> bool:
        """React once. The outputs go into the log together, each naming the last event read."""
        now = self.site.log.clock()
        with self.view.lock:
            seq = self.view.state.seq
            outputs = self._react_or_complain(now)
        if outputs:
            head = seq if needs_whole_log(outputs) else None
            try:
                self.writer.commit(outputs, cause=seq, expected_head=head, now=now)
            except OvertakenError:
                return True
            except UnstorableError as error:
                outputs = self._complain(error)
                self.writer.commit(outputs, cause=seq, now=now)
        return bool(outputs)

    def _react_or_complain(self, now: float) -> list[Event]:
        try:
            outputs = self.react(self.view.state, now)
        except FencedError:
            raise
        except Exception as error:  # noqa: BLE001 - recorded once, and tried again on each event
            return self._complain(error)
        return outputs

    def _complain(self, error: Exception) -> list[Event]:
        complaint, self._complaint = self._complaint, describe_failure(error)
        repeated = complaint == self._complaint or self.stopping.is_set()
        return [] if repeated else [ActorFailed(self.view.state.seq, self._complaint)]


def describe_failure(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    return f"{type(error).__name__}: {error}"[:1000] + (
        f" (in {frames[-1].name})" if frames else ""
    )


def require_not_elsewhere(site: Site, title: str, subject: str) -> None:
    if (host := host_of(site.log, title)) not in ("", site.host):
        raise SetupError(
            f"{subject} is running on {host}. Use `automata join` here, "
            f"or stop it there and wait {LEASE_SECONDS:g} s."
        )


def beat(log: Log, title: str, host: str) -> None:
    log.ask("SET", log.key(f"beat:{title}"), host, "EX", int(LEASE_SECONDS))


def beating(log: Log, title: str) -> bool:
    return bool(host_of(log, title))


def host_of(log: Log, title: str) -> str:
    """Where the actor is alive, or nothing."""
    host = log.ask("GET", log.key(f"beat:{title}"))
    return str(host.decode()) if host else ""
