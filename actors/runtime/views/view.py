"""A state that follows the log, starting from a snapshot where there is a good one."""

import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

from actors.runtime.views.snapshots import load, save, snapshot_path
from events.base import Event
from events.log.stream import BATCH
from projections.evolve import evolve, evolve_all
from projections.log_index import LogIndex
from projections.state import State

SNAPSHOT_EVERY = 1000


class EventSource(Protocol):
    """What is read of a log."""

    def read(self, after: int, count: int = BATCH, wait: float | None = None) -> list[Event]: ...

    def pages(self, after: int = 0) -> Iterator[list[Event]]: ...


class View:
    """Hold `lock` to read `state` or `index` while other threads may be folding."""

    def __init__(self, log: EventSource, snapshots: Path | None = None) -> None:
        self.log, self.lock = log, threading.RLock()
        self._snapshot = snapshot_path(snapshots) if snapshots else None
        self.state, self.index = self._load() or (State(), LogIndex())
        self._saved = self.state.seq
        self.on_event: Callable[[Event], None] | None = None

    def sync(self) -> State:
        """Fold everything that has been appended."""
        if self._fold(self.log.read(self.state.seq)) == BATCH:
            for page in self.log.pages(self.state.seq):
                self._fold(page)
                with self.lock:
                    self.state.pack()
        return self.state

    def wait(self, seconds: float) -> None:
        """Fold what comes next, or return after `seconds`."""
        if self._fold(self.log.read(self.state.seq, wait=seconds)) == BATCH:
            self.sync()

    def save_if_due(self, every: int = SNAPSHOT_EVERY) -> None:
        with self.lock:
            if self._snapshot and self.state.seq - self._saved >= every:
                self._saved = self.state.seq
                self.state.pack()
                save(self.state, self.index, self._snapshot)

    def _fold(self, events: Sequence[Event]) -> int:
        with self.lock:
            # Another thread may have folded some of the same ones.
            new = [event for event in events if event.seq > self.state.seq]
            self.index.add(new)
            if self.on_event:
                for event in new:
                    evolve(self.state, event)
                    self.on_event(event)
            else:
                evolve_all(self.state, new)
        return len(events)

    def _load(self) -> tuple[State, LogIndex] | None:
        if not self._snapshot or not (kept := load(self._snapshot)) or not kept[0].seq:
            return None
        times = [event.time for event in self.log.read(kept[0].seq - 1, count=1)]
        return kept if times == [kept[0].time] else None  # Of this very log?
