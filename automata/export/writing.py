"""Writing an export: exactly the log's events, one a line."""

import os
import re
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from actors.runtime.git.trees import open_root
from actors.runtime.site import Site
from automata.export.lines import (
    FILE_BYTES_MAX,
    KEY,
    LINE_BYTES_MAX,
    Attachments,
    checksum,
    too_large,
)
from automata.export.packs import pack_branches, pack_checkpoints
from events.base import FORMAT
from events.log.codec import decode, encode, repaired
from events.system import Unreadable
from projections.state import State
from toolkit.errors import SetupError

Vet = Callable[[Path, Path], None]
BLOB_NAME = re.compile(rb'"([0-9a-f]{32})"')


def export_lines(site: Site, state: State, *, files: bool) -> Iterator[bytes]:
    """The lines of an export, up to the state's last event, so that a fleet may go on meanwhile."""
    unsent = {path.name for path in site.blob("").glob("*")} if files else set()
    previous = ""
    for seq, stored in site.log.numbered_lines(state.seq):
        attachments = Attachments(lines=state.seq if seq == 1 else 0)
        for name in blobs_named_in(stored):
            if name in unsent:
                unsent.remove(name)
                attachments.files[name] = _deflated(site.blob(name))
        if seq == state.seq and files:
            main = open_root(site)
            attachments.checkpoints = pack_checkpoints(site, main, state)
            attachments.branches = pack_branches(main, state)
        fields = _fields(stored, seq)
        if seq == 1 and fields["format"] < FORMAT:  # Its later events may be of today's format.
            attachments.log_format, fields["format"] = fields["format"], FORMAT
        fields[KEY] = msgspec.to_builtins(attachments)
        fields[KEY]["sum"] = previous = checksum(previous, fields)
        line = encode(fields) + b"\n"
        if len(line) > LINE_BYTES_MAX:
            raise too_large(f"What travels with event {seq}", LINE_BYTES_MAX)
        yield line


def _deflated(stored: Path) -> bytes:
    if stored.stat().st_size > FILE_BYTES_MAX:
        raise too_large(str(stored), FILE_BYTES_MAX)
    return zlib.compress(stored.read_bytes())


def blobs_named_in(stored: bytes) -> list[str]:
    """The names of the blobs that a stored event refers to.

    By their shape, so that no kind of event can be forgotten. Some may name no stored file.
    """
    return [name.decode() for name in BLOB_NAME.findall(stored)]


def _fields(stored: bytes, seq: int) -> dict[str, Any]:
    event = decode(stored, seq)
    found = msgspec.json.decode(
        encode(event) if isinstance(event, Unreadable) else repaired(stored)
    )
    return {**found, "seq": seq, "time": event.time}


def write_file(path: Path, lines: Iterator[bytes], vet: Vet = lambda *_: None) -> None:
    """An earlier export stays until this one is whole and on disk. Only the user can read it.

    `vet` is given the path and the new file before one replaces the other, and may raise.
    """
    try:
        if path.exists() and not path.is_file():  # A pipe or a device.
            with path.open("wb") as stream:
                stream.writelines(lines)
        else:
            _replace(path.resolve(), lines, vet)
    except OSError as error:
        raise SetupError(
            f"{path} cannot be written: {error.strerror}. Fix that, or name another file."
        ) from error


def _replace(path: Path, lines: Iterator[bytes], vet: Vet) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".automata-") as scratch:
        partial = Path(scratch, "export")
        partial.touch(0o600)
        with partial.open("wb") as file:
            file.writelines(lines)
            file.flush()
            os.fsync(file.fileno())
        vet(path, partial)
        partial.replace(path)
