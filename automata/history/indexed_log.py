"""A log with its present state and its index, so that a part is read without the rest."""

import tempfile
import threading
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from actors.runtime.views.view import View
from automata.history.record import Live, Record
from events.base import Event
from events.log.codec import decode, decode_page, encode
from events.log.stream import BATCH
from projections.log_index import BLOCK, subjects_of
from projections.state import State


class Spool:
    """Events in a temporary file, to be read in any order, as an export cannot be."""

    def __init__(self, events: Iterable[Event]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as this does
        self._offsets, self._lock, remaining = [0], threading.Lock(), iter(events)
        while block := list(islice(remaining, BLOCK)):
            self._file.write(zlib.compress(b"\n".join(map(encode, block)), 1))
            self._offsets.append(self._file.tell())

    def __del__(self) -> None:
        self._file.close()

    def read(self, after: int, count: int = BATCH, wait: float | None = None) -> list[Event]:
        blocks = range(len(self._offsets) - 1)[after // BLOCK : (after + count - 1) // BLOCK + 1]
        events = [event for block in blocks for event in self._block(block)]
        return events[after % BLOCK :][:count]

    def pages(self, after: int = 0) -> Iterator[list[Event]]:
        while page := self.read(after):
            yield page
            after += len(page)

    def _block(self, block: int) -> list[Event]:
        start, end = self._offsets[block : block + 2]
        with self._lock:
            self._file.seek(start)
            text = zlib.decompress(self._file.read(end - start))
        lines, after = text.split(b"\n"), block * BLOCK
        return decode_page(text, after, len(lines)) or [
            decode(line, seq) for seq, line in enumerate(lines, after + 1)
        ]


class IndexedLog:
    def __init__(self, view: View) -> None:
        self._view, self.source, self.index = view, view.log, view.index

    @classmethod
    def of(cls, record: Record) -> "IndexedLog":
        if isinstance(record, Live):
            return cls(record.opened.site.view())
        return cls.holding(record.events())

    @classmethod
    def holding(cls, events: Iterable[Event]) -> "IndexedLog":
        return cls(View(Spool(events)))

    @contextmanager
    def present(self) -> Iterator[State]:
        """The state at the head of the log, which stays as it is meanwhile."""
        with self._view.lock:
            self._view.sync()
            self._view.save_if_due()
            yield self._view.state

    def head(self) -> int:
        """The number of the last event. The index then reaches that far."""
        with self.present() as state:
            return state.seq

    def event(self, seq: int) -> Event | None:
        return next(iter(self.between(seq - 1, seq)), None)

    def between(self, after: int, until: int) -> list[Event]:
        after = max(after, 0)
        return self.source.read(after, until - after) if after < until else []

    def before(self, seq: int) -> Iterator[Event]:
        """The events before this one, the latest first."""
        for until in range(seq - 1, 0, -BLOCK):
            yield from reversed(self.between(until - BLOCK, until))

    def about(self, subjects: Collection[str], until: int, after: int = 0) -> Iterator[Event]:
        """The events about any of the subjects, in order. `until` is a number that `head` gave."""
        wanted = set(subjects)
        for numbers in self.index.ranges(wanted, after, until):
            events = self.between(numbers[0] - 1, numbers[-1])
            yield from (event for event in events if not wanted.isdisjoint(subjects_of(event)))
