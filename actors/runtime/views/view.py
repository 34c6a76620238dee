"""A state that follows the log, starting from a snapshot where there is a good one."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from actors.runtime.views.snapshots import load, save, snapshot_path
from events.base import Event
from events.log.stream import BATCH, Log
from projections.evolve import evolve, evolve_all
from projections.state import State

SNAPSHOT_EVERY = 1000


class View:
    """Hold `lock` to read `state` while other threads may be folding."""

    def __init__(self, log: Log, snapshots: Path | None = None) -> None:
        self.log, self.lock = log, threading.RLock()
        self._snapshot = snapshot_path(snapshots) if snapshots else None
        self.state = self._load() or State()
        self._saved = self.state.seq
        self.on_event: Callable[[Event], None] | None = None

    def sync(self) -> State:
        """Fold everything that has been appended."""
        if self._fold(self.log.read(self.state.seq)) == BATCH:
            for page in self.log.pages(self.state.seq):
                self._fold(page)
        return self.state

    def wait(self, seconds: float) -> None:
        """Fold what comes next, or return after `seconds`."""
        if self._fold(self.log.read(self.state.seq, wait=seconds)) == BATCH:
            self.sync()

    def save_if_due(self, every: int = SNAPSHOT_EVERY) -> None:
        with self.lock:
            if self._snapshot and self.state.seq - self._saved >= every:
                self._saved = self.state.seq
                save(self.state, self._snapshot)

    def _fold(self, events: Sequence[Event]) -> int:
        with self.lock:
            # Another thread may have folded some of the same ones.
            new = [event for event in events if event.seq > self.state.seq]
            if self.on_event:
                for event in new:
                    evolve(self.state, event)
                    self.on_event(event)
            else:
                evolve_all(self.state, new)
        return len(events)

    def _load(self) -> State | None:
        state = load(self._snapshot) if self._snapshot else None
        last = self.log.event(state.seq) if state else None
        return state if state and last and last.time == state.time else None  # Of this very log?
