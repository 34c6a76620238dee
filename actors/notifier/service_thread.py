"""One of the notifier's threads. It does what may wait on the network, so `react` never does."""

import threading

from actors.runtime.actor import describe_failure
from actors.runtime.port import LogPort
from actors.runtime.site import Site
from adapters.chat.access import ServiceError, ThrottledError
from events.base import Event
from events.chat import ChatHealthChanged, Service
from events.log.stream import FencedError
from projections.chat import Line, Note
from projections.state import State
from projections.text.chat_messages import Message, message_for
from toolkit.errors import SetupError

IDLE_SECONDS = 0.5
BACKOFF_MIN, BACKOFF_MAX = 0.5, 30.0
RETELL_SECONDS = 60


class ServiceThread:
    """Repeats its `step`, backs off when that fails, and keeps its health in the log."""

    service: Service
    part: str  # What it does, as `status` names it.

    def __init__(self, site: Site, port: LogPort) -> None:
        self.site, self.port = site, port
        self.wake = threading.Event()  # There may be work.
        self.dismissed = threading.Event()
        self._retry = threading.Event()
        self.fenced = False  # Another notifier has taken this one's place.

    def step(self) -> bool:
        """Do one thing that is safe to try again, and say whether there was one."""
        raise NotImplementedError

    def is_done(self) -> bool:
        """Whether it has nothing left that is worth delaying an exit for."""
        return True

    def is_down(self) -> bool:
        return self.fenced or self.part in self.line.troubles

    def close(self) -> None:
        pass

    def retry_now(self) -> None:
        """Cuts short the pause after a failure, but never one that the service asked for."""
        self._retry.set()
        self.wake.set()

    def dismiss(self) -> None:
        self.dismissed.set()
        self.retry_now()

    @property
    def state(self) -> State:
        return self.port.state

    @property
    def line(self) -> Line:
        return self.state.chat.lines[self.service]

    def record(self, *events: Event) -> None:
        self.port.emit(*events, cause=self.state.seq)
        self.port.latest()

    def next_note(self) -> tuple[Note, Message | None] | None:
        """The first in the outbox, with its words."""
        with self.port.reading() as state:
            note = next(iter(state.chat.lines[self.service].outbox.values()), None)
        if not note:
            return None
        event = self.site.log.event(note.seq)
        with self.port.reading() as state:
            return note, message_for(state, note, event)

    def serve(self) -> None:
        try:
            self._keep_trying()
        except FencedError:
            self.fenced = True
        except SetupError:  # The log's server is gone, and this process is leaving.
            pass
        finally:
            self.close()

    def _keep_trying(self) -> None:
        pause = BACKOFF_MIN
        while not self.dismissed.is_set():
            self.wake.clear()
            self._retry.clear()
            try:
                worked = self.step()
            except ThrottledError as error:
                self.dismissed.wait(error.seconds)
            except FencedError:
                raise
            except Exception as error:  # noqa: BLE001 - shown by `status`, and tried again
                known = isinstance(error, ServiceError)
                self._report(str(error) if known else describe_failure(error))
                self._retry.wait(0 if self.dismissed.is_set() else pause)
                pause = min(pause * 2, BACKOFF_MAX)
            else:
                self._report("")
                pause = BACKOFF_MIN
                self.wake.wait(0 if worked else IDLE_SECONDS)

    def _report(self, trouble: str) -> None:
        """Record this part's health.

        Only a change goes into the log, and a change of cause at most once a minute.
        """
        told = self.line.troubles.get(self.part)
        if told and trouble:
            changed = told.trouble != trouble and self.site.log.clock() > told.time + RETELL_SECONDS
        else:
            changed = bool(told or trouble)
        if changed:
            self.record(ChatHealthChanged(self.service, self.part, trouble))
