"""What an actor's own threads may do with the log."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from actors.runtime.views.view import View
from events.base import Event
from events.log.ordering import needs_whole_log
from events.log.stream import OvertakenError, Writer
from projections.state import State


class LogPort:
    """Reads the actor's state, and appends events in its name."""

    def __init__(self, view: View, writer: Callable[[], Writer], stopping: threading.Event) -> None:
        """`writer` is asked each time, since an actor has none until it has started."""
        self._view, self._writer, self._stopping = view, writer, stopping

    @property
    def state(self) -> State:
        """For single values. Another thread may be folding, so go through more with `reading`."""
        return self._view.state

    def latest(self) -> State:
        """The same, after folding all that is in the log by now."""
        return self._view.sync()

    @contextmanager
    def reading(self) -> Iterator[State]:
        """The state, with nothing folded into it until the block ends."""
        with self._view.lock:
            yield self._view.state

    def emit(self, *events: Event, cause: int = 0) -> None:
        """Append all or none. Raises `FencedError` once a newer process has the actor's place."""
        self._writer().commit(events, cause=cause)

    def act(self, decide: Callable[[State], Sequence[Event]]) -> None:
        """Append what `decide` makes of the whole log, trying again if the log grows meanwhile."""
        while True:
            self.latest()
            with self.reading() as state:
                seq, events = state.seq, decide(state)
            head = seq if needs_whole_log(events) else None
            with suppress(OvertakenError):
                self._writer().commit(events, cause=seq, expected_head=head)
                self.latest()
                return

    @property
    def stopping(self) -> bool:
        return self._stopping.is_set()

    def stops_within(self, seconds: float) -> bool:
        return self._stopping.wait(seconds)
