"""A state that follows the log, starting from a snapshot where there is a good one."""

import threading
import zlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import msgspec

from events.base import Event
from events.log import Log
from projections.state import State, evolve

SNAPSHOT_EVERY = 1000


class View:
    """Hold `lock` to read `state` while other threads may be folding."""

    def __init__(self, log: Log, snapshots: Path | None = None) -> None:
        self.log, self.lock = log, threading.RLock()
        self._snapshot = snapshots / f"{_code_version()}.snapshot" if snapshots else None
        self.state = self._load() or State()
        self._saved = self.state.seq
        self.on_event: Callable[[Event], None] | None = None

    def sync(self) -> State:
        """Fold everything that has been appended."""
        while self._fold(self.log.read(self.state.seq)) >= SNAPSHOT_EVERY:
            pass
        return self.state

    def wait(self, seconds: float) -> None:
        """Fold what comes next, or return after `seconds`."""
        if self._fold(self.log.read(self.state.seq, wait=seconds)) >= SNAPSHOT_EVERY:
            self.sync()

    def save_if_due(self) -> None:
        if not self._snapshot or self.state.seq - self._saved < SNAPSHOT_EVERY:
            return
        with self.lock:
            self._saved, data = self.state.seq, msgspec.msgpack.encode(self.state)
        partial = self._snapshot.with_suffix(f".{id(self):x}")
        try:
            partial.parent.mkdir(exist_ok=True)
            partial.write_bytes(data)
            partial.replace(self._snapshot)
            for other in set(partial.parent.glob("*.snapshot")) - {self._snapshot}:
                other.unlink(missing_ok=True)
        except OSError:  # It is only a cache.
            partial.unlink(missing_ok=True)

    def _fold(self, events: Sequence[Event]) -> int:
        with self.lock:
            for event in events:
                if event.seq > self.state.seq:  # Another thread may have read the same ones.
                    evolve(self.state, event)
                    if self.on_event:
                        self.on_event(event)
        return len(events)

    def _load(self) -> State | None:
        try:
            data = self._snapshot.read_bytes() if self._snapshot else b""
            state = msgspec.msgpack.decode(data, type=State)
        except (OSError, msgspec.MsgspecError):
            return None
        last = self.log.event(state.seq)
        return state if last and last.time == state.time else None  # Of this very log?


@cache
def _code_version() -> str:
    """A snapshot is good only for the folds that made it."""
    top = Path(__file__).parent.parent
    sources = sorted([*top.glob("projections/*.py"), *top.glob("events/*.py")])
    return f"{zlib.crc32(b''.join(source.read_bytes() for source in sources)):08x}"
