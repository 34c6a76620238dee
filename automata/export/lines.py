"""One line of an export: an event, and under the key "export" whatever travels with it."""

import hashlib
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from toolkit.errors import SetupError

KEY = "export"
LINE_BYTES_MAX = 1 << 30
FILE_BYTES_MAX = 1 << 29  # A stored file, unpacked, or a pack of git objects.

BlobName = Annotated[str, Meta(pattern=r"^[0-9a-f]{32}\Z")]
Commit = Annotated[str, Meta(pattern=r"^[0-9a-f]{40,64}\Z")]
RefName = Annotated[str, Meta(pattern=r"^[^\x00-\x20]{1,250}\Z")]

_canonical = msgspec.json.Encoder(order="sorted").encode


class Pack(Struct, frozen=True):
    """Named commits, and the git objects that they need."""

    refs: dict[RefName, Commit]
    data: bytes


class Attachments(Struct, omit_defaults=True):
    """What travels with an event."""

    sum: str = ""  # Of this line and all before it.
    lines: int = 0  # On the first line: how many there are,
    log_format: int = 0  # and the format that the log began in, if the line names a later one.
    files: dict[BlobName, bytes] = {}  # Deflated, on the first line that names each.
    checkpoints: Pack | None = None  # These two are on the last line.
    branches: Pack | None = None


def checksum(previous: str, fields: dict[str, Any]) -> str:
    """A line's checksum, chained to the one before. Spacing and the order of keys do not matter."""
    return hashlib.sha256(previous.encode() + _canonical(fields)).hexdigest()[:16]


def too_large(what: str, bytes_max: int) -> SetupError:
    """The error for something that exceeds an export's limits.

    An export is refused rather than written in a form that no import would take.
    """
    return SetupError(
        f"{what} is over {bytes_max >> 20} MB. Run `automata gc`, or give --no-files."
    )
