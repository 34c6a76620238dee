"""Events as lines of JSON: the same bytes in the stream and in an export."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any, Union

import msgspec

from events.base import Event
from events.log import format1
from events.log.free_text import redacted
from events.system import Unreadable
from toolkit.errors import SetupError

# An event is known by being defined in a module of `events`.
MODULES = {
    module.name for module in iter_modules([str(Path(__file__).parents[1])]) if not module.ispkg
}


def _kinds(base: type[Event]) -> Iterator[type[Event]]:
    for kind in base.__subclasses__():
        if kind.__module__ != Event.__module__:
            yield kind
        yield from _kinds(kind)


for _module in sorted(MODULES):
    import_module(f"events.{_module}")
KINDS: dict[str, type[Event]] = {str(kind.__struct_config__.tag): kind for kind in _kinds(Event)}
# Not from KINDS, so that msgspec sees, and refuses, two events with one tag.
DECODER: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Union[*_kinds(Event)])
encode = msgspec.json.Encoder().encode
# A field's name with the mark of redaction in it. An optional field would be dropped in silence.
REDACTED_NAME = re.compile(rb'\[redacted\]\w*":')


class UnstorableError(SetupError):
    """An event could not be read back, so none of its commit was appended."""


def storable(event: Event, scrub: Callable[[str], str]) -> bytes:
    """The event's line, with its free text redacted. Raises if no reader could decode it."""
    try:
        line = encode(redacted(event, scrub))
        DECODER.decode(line)
    except (msgspec.MsgspecError, RecursionError) as error:
        problem = f"An event {event.type} was not stored, since it could not be read back: {error}"
        raise UnstorableError(problem) from error
    return line


def parse(line: bytes) -> Event:
    """The event on a line of any format. Raises if there is none."""
    try:
        return DECODER.decode(line)
    except msgspec.ValidationError:
        if event := format1.upgrade_check(line):
            return event
        raise


def repaired(line: bytes) -> bytes:
    """A stored line, with any word of the format that was redacted put back."""
    if b"[redacted]" not in line:
        return line
    with suppress(msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
        if parse(line) and not REDACTED_NAME.search(line):
            return line
    from events.log.recovery import recovered

    return recovered(line, {**KINDS, "check_finished": format1.FlatCheck})


def decode(line: bytes, seq: int) -> Event:
    """The event in a stored line. Never raises, so that one bad entry cannot stop every reader."""
    try:
        event = parse(repaired(line))
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        return Unreadable(str(error), line.decode(errors="replace"), seq=seq)
    return event if event.seq == seq else msgspec.structs.replace(event, seq=seq)


def decode_page(text: bytes, after: int, count: int) -> list[Event] | None:
    """The events of a page of lines.

    None if anything is amiss, for then each line must be decoded alone.
    """
    if b"[redacted]" in text and REDACTED_NAME.search(text):
        return None
    try:
        events = DECODER.decode_lines(text)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
        return None
    in_order = [event.seq for event in events] == list(range(after + 1, after + count + 1))
    return events if in_order else None


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    """The value as JSON's types, with every string passed through `change`."""

    def walk(part: Any) -> Any:
        if isinstance(part, str):
            return change(part)
        if isinstance(part, dict):
            return {change(key): walk(item) for key, item in part.items()}
        return [walk(item) for item in part] if isinstance(part, list | tuple) else part

    return walk(msgspec.to_builtins(value))
