"""A state as a file: the shelved missions, then the rest, then where that begins and a checksum."""

import contextlib
import struct
import tempfile
import zlib
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, cast

import msgspec
from msgspec.structs import replace

from actors.shelf import Shelf, place
from projections.mission import Mission
from projections.state import State

AT_HAND = 200  # The latest missions, which are never shelved.
FOOTER = struct.Struct(">QI")
CHUNK = 1 << 18

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(tuple[State, dict[str, Mission | int]]).decode


def snapshot_path(folder: Path) -> Path:
    return folder / f"{_code_version()}.snapshot"


def save(state: State, path: Path) -> None:
    """Also puts the state's old missions on the shelf. It is only a cache, so it may fail."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            with Path(scratch, "partial").open("w+b") as file:
                entries = _write(state, file)
                file.flush()
                _shelve(state, entries, file)
            Path(scratch, "partial").replace(path)
        for other in set(path.parent.glob("*.snapshot")) - {path}:
            other.unlink(missing_ok=True)


def load(path: Path) -> State | None:
    with contextlib.suppress(OSError, msgspec.MsgspecError), path.open("rb") as file:
        end = file.seek(-FOOTER.size, 2)
        start, crc = FOOTER.unpack(file.read())
        if start < end and _crc(file, end) == crc:
            file.seek(start)
            state, entries = _decode(file.read(end - start))
            _shelve(state, entries, file)
            return state
    return None


def _write(state: State, file: BinaryIO) -> dict[str, Mission | int]:
    missions: Any = state.missions
    entries: dict[str, Mission | int] = {}
    for number, name in enumerate(missions):
        found = missions.packed(name) if isinstance(missions, Shelf) else missions[name]
        old = number < len(missions) - AT_HAND and name not in state.live
        if isinstance(found, Mission) and (not old or _may_be_followed(found)):
            entries[name] = found
        else:
            data = _encode(found) if isinstance(found, Mission) else found
            entries[name] = place(file.tell(), file.write(data))
    start = file.tell()
    end = start + file.write(_encode((replace(state, missions={}), entries)))
    file.write(FOOTER.pack(start, _crc(file, end)))
    return entries


def _may_be_followed(mission: Mission) -> bool:
    """`run` finds its mission by its goal, and then watches that very object."""
    return mission.queued.in_place and not mission.final


def _shelve(state: State, entries: dict[str, Mission | int], file: BinaryIO) -> None:
    shelved = any(isinstance(entry, int) for entry in entries.values())
    state.missions = cast("dict[str, Mission]", Shelf(entries, file) if shelved else entries)


def _crc(file: BinaryIO, end: int) -> int:
    crc = file.seek(0)
    for offset in range(0, end, CHUNK):
        crc = zlib.crc32(file.read(min(CHUNK, end - offset)), crc)
    return crc


@cache
def _code_version() -> str:
    """A snapshot is good only for the folds that made it."""
    top = Path(__file__).parent.parent
    sources = sorted([*top.glob("projections/*.py"), *top.glob("events/*.py"), Path(__file__)])
    return f"{zlib.crc32(b''.join(source.read_bytes() for source in sources)):08x}"
