"""What is long over stays in the snapshot's file until someone asks for it."""

import os
import threading
from collections.abc import Iterator, MutableMapping, Sequence, ValuesView
from typing import Any, BinaryIO

import msgspec

from events.opinions import TriggerMeasured
from projections.mission import Mission

SIZE_BITS = 32
_mission = msgspec.msgpack.Decoder(Mission).decode
_trigger = msgspec.msgpack.Decoder(TriggerMeasured).decode


def place(offset: int, size: int) -> int:
    """One number rather than two, since there is one for every mission there has ever been."""
    return offset << SIZE_BITS | size


class Shelf:
    """The file stays open, so replacing or deleting it does no harm."""

    def __init__(self, file: BinaryIO) -> None:
        self._descriptor = os.dup(file.fileno())

    def __del__(self) -> None:
        os.close(self._descriptor)

    def read(self, place: int) -> bytes:
        offset, size = divmod(place, 1 << SIZE_BITS)
        return os.pread(self._descriptor, size, offset)


class ShelvedMissions(MutableMapping[str, Mission]):
    """Stands in for `State.missions`.

    A mission that is asked for by name stays in memory, since it may be changed. `values()` only
    lends a copy of a shelved one.
    """

    def __init__(self, entries: dict[str, Mission | int], shelf: Shelf) -> None:
        self.entries, self.shelf, self._lock = entries, shelf, threading.Lock()

    def __getitem__(self, name: str) -> Mission:
        with self._lock:
            found = self.entries[name] = self.borrow(name)
        return found

    def __setitem__(self, name: str, mission: Mission) -> None:
        self.entries[name] = mission

    def __delitem__(self, name: str) -> None:
        del self.entries[name]

    def __contains__(self, name: object) -> bool:
        return name in self.entries

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __reversed__(self) -> Iterator[str]:
        return reversed(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def values(self) -> "Borrowed":
        return Borrowed(self)

    def borrow(self, name: str) -> Mission:
        found = self.entries[name]
        return _mission(self.shelf.read(found)) if isinstance(found, int) else found


class Borrowed(ValuesView[Mission]):
    def __init__(self, missions: ShelvedMissions) -> None:
        super().__init__(missions)
        self._missions = missions

    def __iter__(self) -> Iterator[Mission]:
        return map(self._missions.borrow, self._missions)

    def __reversed__(self) -> Iterator[Mission]:
        return map(self._missions.borrow, reversed(self._missions))


class ShelvedTriggers(Sequence[TriggerMeasured]):
    """Stands in for `Effectiveness.triggers`."""

    def __init__(self, entries: list[TriggerMeasured | int], shelf: Shelf) -> None:
        self.entries, self.shelf, self.append = entries, shelf, entries.append

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        found = self.entries[index]
        return _trigger(self.shelf.read(found)) if isinstance(found, int) else found

    def __len__(self) -> int:
        return len(self.entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)
