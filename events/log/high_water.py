"""How far a log is known to have come, kept in a file apart from the log's server."""

import os
import struct
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

LAYOUT = struct.Struct(">QdQQ?")


class Mark(NamedTuple):
    seq: int = 0  # 0 while nothing has been done in the log.
    time: float = 0.0  # That event's, which tells this log from another. 0 if it is not known.
    before: int = 0  # Where the log stood before that event's commit.
    missions: int = 0  # The highest number that a mission was given.
    outside: bool = False  # Whether the log was on an outside server.


class HighWater:
    """The file that records how far the log has come.

    Written after a commit is acknowledged, so it may lag behind the log but never leads it.

    That is why it needs no lock and no sync: a write that is lost or overtaken leaves a lower mark.
    """

    def __init__(self, path: Path, *, outside: bool = False) -> None:
        self.path, self.outside = path, outside

    def read(self) -> Mark:
        with suppress(OSError):
            stored = self.path.read_bytes()
            data = stored[: LAYOUT.size]
            if len(data) == LAYOUT.size and stored == _with_checksum(data):
                return Mark(*LAYOUT.unpack(data))
        return Mark()

    def write(self, mark: Mark, *, if_missing: bool = False) -> None:
        """Write the mark in place, which works on a full disk too."""
        flags = os.O_WRONLY | os.O_CREAT | (os.O_EXCL if if_missing else 0)
        with suppress(OSError), os.fdopen(os.open(self.path, flags, 0o600), "wb", 0) as file:
            file.write(_with_checksum(LAYOUT.pack(*mark)))

    def advance(self, before: int, seq: int, time: float, missions: int) -> None:
        """Note a commit. A later one may have been noted already."""
        mark = self.read()
        if seq > mark.seq:
            mark = Mark(seq, time, before, mark.missions, self.outside)
        self.write(mark._replace(missions=max(mark.missions, missions)))

    def forgive_last_commit(self) -> None:
        """Move the mark back by one commit, which a torn write can have cost."""
        if (mark := self.read()).before:
            self.write(mark._replace(seq=mark.before, time=0.0))


def number_of(mission: str) -> int:
    """0 for what is no mission's id."""
    letter, _, number = mission.partition("-")
    return int(number) if letter == "M" and number.isdecimal() else 0


def _with_checksum(data: bytes) -> bytes:
    return data + zlib.crc32(data).to_bytes(4)
