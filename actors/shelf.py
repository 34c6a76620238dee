"""Missions that are long over stay in the snapshot's file until someone asks for one."""

import os
import threading
from collections.abc import Iterator, MutableMapping, ValuesView
from typing import BinaryIO

import msgspec

from projections.mission import Mission

SIZE_BITS = 32
_decode = msgspec.msgpack.Decoder(Mission).decode


def place(offset: int, size: int) -> int:
    """One number rather than two, since there is one for every mission there has ever been."""
    return offset << SIZE_BITS | size


class Shelf(MutableMapping[str, Mission]):
    """Stands in for `State.missions`. The file stays open, so deleting it does no harm.

    A mission that is asked for by name stays in memory, since it may be changed. `values()` only
    lends a copy of a shelved one.
    """

    def __init__(self, entries: dict[str, Mission | int], file: BinaryIO) -> None:
        self._entries, self._descriptor = entries, os.dup(file.fileno())
        self._lock = threading.Lock()

    def __del__(self) -> None:
        os.close(self._descriptor)

    def __getitem__(self, name: str) -> Mission:
        with self._lock:
            found = self._entries[name] = self.borrow(name)
        return found

    def __setitem__(self, name: str, mission: Mission) -> None:
        self._entries[name] = mission

    def __delitem__(self, name: str) -> None:
        del self._entries[name]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __reversed__(self) -> Iterator[str]:
        return reversed(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def values(self) -> "Borrowed":
        return Borrowed(self)

    def borrow(self, name: str) -> Mission:
        found = self.packed(name)
        return found if isinstance(found, Mission) else _decode(found)

    def packed(self, name: str) -> Mission | bytes:
        found = self._entries[name]
        if isinstance(found, Mission):
            return found
        offset, size = divmod(found, 1 << SIZE_BITS)
        return os.pread(self._descriptor, size, offset)


class Borrowed(ValuesView[Mission]):
    def __init__(self, shelf: Shelf) -> None:
        super().__init__(shelf)
        self._shelf = shelf

    def __iter__(self) -> Iterator[Mission]:
        return map(self._shelf.borrow, self._shelf)

    def __reversed__(self) -> Iterator[Mission]:
        return map(self._shelf.borrow, reversed(self._shelf))
