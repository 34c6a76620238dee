"""Reading an export, or the output of `log --json`. Damage is refused, naming the line."""

import codecs
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from actors.runtime.site import blob_name
from automata.export.lines import FILE_BYTES_MAX, KEY, LINE_BYTES_MAX, Attachments, checksum
from events.base import Event
from events.log.codec import decode, encode, parse
from events.log.stream import require_known_format
from events.system import LogCreated, Unreadable
from projections.text.log_json import without_words
from toolkit.errors import SetupError

LATEST_TIME = 253_402_000_000  # In the year 9999, past which no date can be printed.
GET_ANOTHER = "Give a whole, unedited file from `automata export` or `automata log --json`."

_fields_of = msgspec.json.Decoder(dict[str, Any]).decode


class Entry(NamedTuple):
    event: Event
    stored: bytes  # As the log holds it.
    attachments: Attachments


class DamageError(Exception):
    """What is wrong with one line."""


def read_events(path: Path) -> Iterator[Event]:
    """The events of an export.

    Raises on reaching the damage: for a file that was cut short, after its last event.
    """
    return (entry.event for entry in read_entries(path))


def read_blob(path: Path, name: str) -> bytes | None:
    """A stored transcript or output, if the file holds it."""
    for entry in read_entries(path):
        if name in entry.attachments.files:
            return unpacked(entry.attachments.files[name])
    return None


def unpacked(deflated: bytes) -> bytes:
    return zlib.decompressobj().decompress(deflated, FILE_BYTES_MAX)


def read_entries(path: Path) -> Iterator[Entry]:
    reader, number = _Reader(), 0
    try:
        with path.open("rb") as file:
            while line := file.readline(LINE_BYTES_MAX):
                number += 1
                if text := line.removeprefix(codecs.BOM_UTF8).strip():
                    yield reader.take(text)
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror}. Fix that first.") from error
    except DamageError as error:
        raise SetupError(f"{path}, line {number}: {error} {GET_ANOTHER}") from error
    except SetupError as error:
        raise SetupError(f"{path}, line {number}: {error}") from error
    if not reader.seq:
        raise SetupError(f"{path}, line 1: the file is empty. {GET_ANOTHER}")
    if reader.seq < reader.promised:
        raise SetupError(
            f"{path}, line {number + 1}: the file is cut short. "
            f"It ends after {reader.seq} of its {reader.promised} events. {GET_ANOTHER}"
        )


class _Reader:
    """Checks each line against those before it. The first promises how many there are."""

    def __init__(self) -> None:
        self.seq = self.promised = 0
        self._sum = ""

    def take(self, line: bytes) -> Entry:
        self.seq += 1
        try:
            fields = _fields_of(line)
        except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
            raise DamageError(f"this is not one JSON object in UTF-8 ({error}).") from error
        if self.seq == 1 and isinstance(version := fields.get("format"), int):
            require_known_format(LogCreated(version, ""))  # A newer one may differ in all else.
        if fields.get("seq") != self.seq:
            raise DamageError(
                f"event {self.seq} belongs here, and its seq is {fields.get('seq')!r:.20}. "
                "A line is missing, repeated or out of order, as after a filter."
            )
        try:
            attachments = self._luggage(fields)
            if self.seq == 1 and attachments.log_format:
                fields["format"] = attachments.log_format
            stored = encode(without_words(fields))
            event = parse(stored)
        except (msgspec.MsgspecError, RecursionError, zlib.error) as error:
            raise DamageError(f"this is no event that this Automata knows ({error}).") from error
        if isinstance(event, Unreadable):
            stored = event.raw.encode()
            if not isinstance(recovered := decode(stored, self.seq), Unreadable):
                event = recovered
        elif "time" not in fields or not 0 <= event.time <= LATEST_TIME:
            raise DamageError("the event has no time, in seconds since 1970.")
        if self.seq == 1:
            require_known_format(event)
        elif isinstance(event, LogCreated):
            raise DamageError("a second history begins here.")
        return Entry(event, stored, attachments)

    def _luggage(self, fields: dict[str, Any]) -> Attachments:
        """Takes it out of the fields. Either every line has some, or none has."""
        attachments = msgspec.convert(fields.get(KEY, {}), Attachments)
        if self.seq == 1:
            self.promised = attachments.lines
        if KEY in fields and not self.promised and self.seq > 1:
            raise DamageError("this line has a checksum, so line 1 was altered: it has none.")
        if self.promised or KEY in fields:
            fields.get(KEY, {}).pop("sum", None)
            self._sum = checksum(self._sum, fields)
            if self._sum != attachments.sum or self.seq > self.promised:
                raise DamageError("the line was altered or added: its checksum does not match.")
            del fields[KEY]
        for name, deflated in attachments.files.items():
            if blob_name(unpacked(deflated)) != name:
                raise DamageError(f"the stored file {name} is damaged, or too large.")
        return attachments
