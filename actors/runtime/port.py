"""What an actor's own threads may do with the log."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from actors.runtime.views.view import View
from events.base import Event
from events.log.stream import Writer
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

    @property
    def stopping(self) -> bool:
        return self._stopping.is_set()

    def stops_within(self, seconds: float) -> bool:
        return self._stopping.wait(seconds)
