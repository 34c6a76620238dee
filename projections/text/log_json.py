"""An event as a line of `log --json`, and back.

A field that holds causes shows them in words, as it always has. The causes themselves stand
beside it, in an object `causes`, under the field's name. The fields of a check's `result` are
repeated at the top of its line, in words, where format 1 had them.
"""

from typing import Any

import msgspec

from events.base import Event
from events.causes.base import Cause
from events.check_results import BaselineResult
from events.checks import CheckFinished
from projections.text.phrases.checks import UNNAMED_FAILURES
from projections.text.wording import render

KEY = "causes"


def with_words(event: Event) -> Event | dict[str, Any]:
    """The event, ready to be encoded."""
    source = event.result if isinstance(event, CheckFinished) else event
    values = msgspec.structs.asdict(source)
    words = {name: _words(value) for name, value in values.items() if _holds_cause(value)}
    if isinstance(source, BaselineResult) and source.unnamed_failures:
        words["doubts"] = [UNNAMED_FAILURES]
    if source is event and not words:
        return event
    fields: dict[str, Any] = msgspec.to_builtins(event)
    if source is not event:
        return {**fields, **fields["result"], **words, "type": event.type}
    return fields | words | {KEY: {name: fields[name] for name in words}}


def without_words(fields: dict[str, Any]) -> dict[str, Any]:
    """A decoded line as the log stores it. Raises `msgspec.ValidationError` for a damaged one."""
    if fields.get("type") == "check_finished" and isinstance(fields.get("result"), dict):
        stored = ("type", *CheckFinished.__struct_fields__)
        return {name: value for name, value in fields.items() if name in stored}
    causes = msgspec.convert(fields.get(KEY, {}), dict[str, Any])
    return {name: causes.get(name, value) for name, value in fields.items() if name != KEY}


def _holds_cause(value: object) -> bool:
    return any(map(_holds_cause, value)) if isinstance(value, tuple) else isinstance(value, Cause)


def _words(value: Any) -> str | list[str]:
    return list(map(render, value)) if isinstance(value, tuple) else render(value)
