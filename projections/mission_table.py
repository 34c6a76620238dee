"""Every mission by its id. Those that are over are kept compressed until one is asked for."""

import re
import threading
import zlib
from collections.abc import Collection, Iterator, Mapping

import msgspec
from msgspec import Struct

from projections.mission import Kind, Mission

_DECODER = msgspec.msgpack.Decoder(Mission)
_ISSUE_NUMBER = re.compile(r"[#/]([0-9]{1,15})\b")


class Heading(Struct, frozen=True, array_like=True, gc=False):
    """What missions are chosen by, which is known of each without unpacking it."""

    id: str
    kind: Kind
    follows: str
    issues: tuple[int, ...]  # The one that it came from, or those that its goal may name.
    ended_seq: int  # 0 until it has ended.
    ended_time: float

    @classmethod
    def of(cls, mission: Mission) -> "Heading":
        seq, time = (mission.ended.seq, mission.ended.time) if mission.ended else (0, 0.0)
        queued = mission.queued
        issues = [queued.issue.number] if queued.issue else _ISSUE_NUMBER.findall(queued.goal)
        return cls(mission.id, mission.kind, queued.follows, tuple(map(int, issues)), seq, time)


class Packed(Heading, frozen=True, array_like=True, gc=False):
    data: bytes


class StoredTable(Struct):
    """A table as a snapshot holds it."""

    entries: list[Packed | str]  # A name stands for one that is unpacked.
    unpacked: dict[str, Mission]
    dictionary: bytes


class MissionTable(Mapping[str, Mission]):
    """In the order of queueing. A mission that is looked up stays unpacked, for a fold to change.

    `values` and `items` unpack them all. To search, use `headings`, `unfinished` or `read`.
    """

    def __init__(self, stored: StoredTable | None = None) -> None:
        stored = stored or StoredTable([], {}, b"")
        self.unpacked = stored.unpacked
        entries = (self.unpacked[e] if isinstance(e, str) else e for e in stored.entries)
        self._entries = {entry.id: entry for entry in entries}
        # The first mission to be packed, with which the others share their settings and keys.
        self._dictionary = stored.dictionary
        self._lock = threading.Lock()  # Helper threads look missions up while the loop packs.

    def __getitem__(self, name: str) -> Mission:
        if mission := self.unpacked.get(name):
            return mission
        with self._lock:
            self[name] = mission = self.read(name)
        return mission

    def __setitem__(self, name: str, mission: Mission) -> None:
        self._entries[name] = self.unpacked[name] = mission

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def read(self, name: str) -> Mission:
        """A mission that the caller will not change. If it is packed, it stays so."""
        entry = self._entries[name]
        if isinstance(entry, Mission):
            return entry
        return _DECODER.decode(zlib.decompressobj(zdict=self._dictionary).decompress(entry.data))

    def read_all(self, *, backwards: bool = False) -> Iterator[Mission]:
        """Every mission, one at a time."""
        return map(self.read, list(self)[:: -1 if backwards else 1])

    def headings(self) -> list[Heading]:
        entries = list(self._entries.values())
        return [each if isinstance(each, Packed) else Heading.of(each) for each in entries]

    def unfinished(self) -> list[Mission]:
        """Those that have neither passed nor been cancelled."""
        entries = list(self._entries.values())
        return [each for each in entries if isinstance(each, Mission) and not each.final]

    def pack(self, in_use: Collection[str]) -> None:
        """Compress the missions that are over, other than those in use."""
        with self._lock:
            for name, mission in list(self.unpacked.items()):
                if mission.final and name not in in_use:
                    data = msgspec.msgpack.encode(mission)
                    self._dictionary = self._dictionary or data
                    packer = zlib.compressobj(zdict=self._dictionary)
                    heading = msgspec.structs.asdict(Heading.of(mission))
                    data = packer.compress(data) + packer.flush()
                    self._entries[name] = Packed(**heading, data=data)
                    del self.unpacked[name]

    def stored(self) -> StoredTable:
        with self._lock:
            entries = [e if isinstance(e, Packed) else e.id for e in self._entries.values()]
            return StoredTable(entries, dict(self.unpacked), self._dictionary)
