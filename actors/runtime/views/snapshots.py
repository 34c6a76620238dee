"""A state as a file: what is shelved, then the rest, then where that begins and a checksum."""

import contextlib
import struct
import tempfile
import zlib
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from msgspec.structs import replace

from actors.runtime.views.shelf import Shelf, ShelvedMissions, ShelvedTriggers, place
from events.opinions import TriggerMeasured
from projections.mission import Mission
from projections.state import State

AT_HAND = 200  # The latest missions and second opinions, which are never shelved.
FOOTER = struct.Struct(">QI")
CHUNK = 1 << 18

Missions = dict[str, Mission | int]
Triggers = list[TriggerMeasured | int]
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(tuple[State, Missions, Triggers]).decode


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
                _shelve(state, *entries, file)
            Path(scratch, "partial").replace(path)
        for other in set(path.parent.glob("*.snapshot")) - {path}:
            other.unlink(missing_ok=True)


def load(path: Path) -> State | None:
    with contextlib.suppress(OSError, msgspec.MsgspecError), path.open("rb") as file:
        end = file.seek(-FOOTER.size, 2)
        start, crc = FOOTER.unpack(file.read())
        if start < end and _crc(file, end) == crc:
            file.seek(start)
            state, missions, triggers = _decode(file.read(end - start))
            _shelve(state, missions, triggers, file)
            return state
    return None


def _write(state: State, file: BinaryIO) -> tuple[Missions, Triggers]:
    def put(holder: Any, entry: Any) -> int:
        data = holder.shelf.read(entry) if isinstance(entry, int) else _encode(entry)
        return place(file.tell(), file.write(data))

    missions: Missions = dict(getattr(state.missions, "entries", state.missions))
    for name in list(missions)[:-AT_HAND]:
        if not _is_watched(state, missions[name]):
            missions[name] = put(state.missions, missions[name])
    record = state.effectiveness.triggers
    triggers: Triggers = list(getattr(record, "entries", record))
    triggers[:-AT_HAND] = [put(record, entry) for entry in triggers[:-AT_HAND]]
    rest = replace(state, missions={}, effectiveness=replace(state.effectiveness, triggers=[]))
    start = file.tell()
    end = start + file.write(_encode((rest, missions, triggers)))
    file.write(FOOTER.pack(start, _crc(file, end)))
    return missions, triggers


def _is_watched(state: State, mission: Mission | int) -> bool:
    """Whether someone may hold this very object: `run` finds its own by the goal, and keeps it."""
    if isinstance(mission, int):
        return False
    return mission.id in state.live or (mission.kind == "run" and not mission.final)


def _shelve(state: State, missions: Missions, triggers: Triggers, file: BinaryIO) -> None:
    """A short history keeps its plain dict and list."""
    holders: Any = missions, triggers
    if max(len(missions), len(triggers)) > AT_HAND:
        shelf = Shelf(file)
        holders = ShelvedMissions(missions, shelf), ShelvedTriggers(triggers, shelf)
    state.missions, state.effectiveness.triggers = holders


def _crc(file: BinaryIO, end: int) -> int:
    crc = file.seek(0)
    for offset in range(0, end, CHUNK):
        crc = zlib.crc32(file.read(min(CHUNK, end - offset)), crc)
    return crc


@cache
def _code_version() -> str:
    """A snapshot is good only for the folds that made it."""
    top = Path(__file__).parents[3]
    sources = sorted([*top.glob("projections/**/*.py"), *top.glob("events/*.py"), Path(__file__)])
    return f"{zlib.crc32(b''.join(source.read_bytes() for source in sources)):08x}"
