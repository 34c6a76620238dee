"""A state and the log's index as a file: a checksum, then MessagePack. It is only a cache."""

import contextlib
import tempfile
import zlib
from functools import cache
from pathlib import Path

import msgspec

from projections.log_index import LogIndex
from projections.mission_table import MissionTable, StoredTable
from projections.state import State

CHECKSUM_BYTES = 4
FOLDS = ("projections/**/*.py", "events/**/*.py", "toolkit/integrity/weakening.py")
_ENCODER = msgspec.msgpack.Encoder(enc_hook=lambda table: msgspec.msgpack.encode(table.stored()))


def snapshot_path(folder: Path) -> Path:
    return folder / f"{_code_version()}.snapshot"


def encode_state(state: State) -> bytes:
    return _ENCODER.encode(state)


def decode_state(data: bytes) -> State:
    return msgspec.msgpack.decode(data, type=State, dec_hook=_table)


def _table(_: type, data: bytes) -> MissionTable:
    return MissionTable(msgspec.msgpack.decode(data, type=StoredTable))


def save(state: State, index: LogIndex, path: Path) -> None:
    """Replaces every other snapshot. A failure costs only a longer replay, and is ignored."""
    data = _ENCODER.encode((state, index))
    with contextlib.suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            with Path(scratch, "partial").open("wb") as file:
                file.writelines((_checksum(data), data))
            Path(scratch, "partial").replace(path)
        for other in set(path.parent.glob("*.snapshot")) - {path}:
            other.unlink(missing_ok=True)


def load(path: Path) -> tuple[State, LogIndex] | None:
    """None if it is missing or damaged."""
    with contextlib.suppress(OSError, msgspec.MsgspecError), path.open("rb", buffering=0) as file:
        checksum, data = file.read(CHECKSUM_BYTES), file.read()
        if checksum == _checksum(data):
            return msgspec.msgpack.decode(data, type=tuple[State, LogIndex], dec_hook=_table)
    return None


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(CHECKSUM_BYTES)


@cache
def _code_version() -> str:
    """A hash of the code that builds the state.

    A snapshot is good only for the folds that made it.
    """
    top = Path(__file__).parents[3]
    sources = sorted([*(file for pattern in FOLDS for file in top.glob(pattern)), Path(__file__)])
    return _checksum(b"".join(source.read_bytes() for source in sources)).hex()
