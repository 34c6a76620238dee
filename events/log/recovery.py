"""Restores the field names, tags and enum values that the first release's redaction rewrote.

A word comes back only where the event's type leaves one possibility. The log stays as it is.
"""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import inspect

MARK = "[redacted]"
STOOD_FOR = r"\w{8,}"  # No shorter value was redacted.
# The fields of that release that are long enough. No later one can have been damaged.
RELEASED = frozenset(
    """
    added_tests agent_args agent_cmd agent_timeout allow_overage allow_test_changes approved
    assessment attended budget_tokens budget_usd category checkpoint claude_md conflicts
    conversation copy_files cost_usd criteria criterion daily_budget_usd deadline defect_found
    depends_on description direction directions effectiveness estimate evidence exit_code findings
    fingerprint flaky_reruns handoff_rounds idle_timeout improvement in_place land_branch max_loops
    missions new_areas new_calls new_files objections on_limit own_checkout permission_mode
    planner_agent planner_cmd planner_model priority problems quick_test refactor reserve_percent
    resets_at review_agent review_cmd review_model review_timeout runs_tests serial_checks
    session_id settings side_effects spec_path stagnation standing strategy test_timeout tests_added
    tests_path tolerate_failing tolerated transcript utc_offset utilization verify_agent verify_cmd
    verify_model verify_spec weakenings workspace
    """.split()  # noqa: SIM905 - a list of strings would take a line for each
)


def recovered(line: bytes, kinds: Mapping[str, type]) -> bytes:
    """The line as its author meant it, or else as it is."""
    readings = []
    with suppress(msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
        fields = msgspec.json.decode(line, type=dict[str, Any])
        stored = str(fields.get("type"))
        for tag in _matching(stored, kinds):
            info = inspect.type_info(kinds[tag])
            reading = _restore(fields | {"type": tag}, info)
            assert isinstance(info, inspect.StructType)
            known = {"type", *(field.encode_name for field in info.fields)}
            with suppress(msgspec.ValidationError):
                msgspec.convert(reading, kinds[tag])
                if tag == stored or reading.keys() <= known:
                    readings.append(reading)
    return msgspec.json.encode(readings[0]) if len(readings) == 1 else line


def _matching(damaged: str, words: Iterable[str]) -> list[str]:
    pattern = STOOD_FOR.join(map(re.escape, damaged.split(MARK)))
    return [word for word in words if re.fullmatch(pattern, word)]


def _restore(value: Any, info: inspect.Type) -> Any:
    match value, info:
        case _, inspect.UnionType(types=options):
            for option in options:
                value = _restore(value, option)
        case str(), inspect.LiteralType(values=words):
            found = _matching(value, map(str, words))
            return found[0] if len(found) == 1 else value
        case list(), inspect.CollectionType(item_type=item):
            return [_restore(each, item) for each in value]
        case dict(), inspect.DictType(value_type=item):
            return {key: _restore(each, item) for key, each in value.items()}
        case dict(), inspect.StructType():
            types = {field.encode_name: field.type for field in info.fields}
            named = {_name(key, value, info) if MARK in key else key: v for key, v in value.items()}
            return {key: _restore(v, types.get(key, inspect.AnyType())) for key, v in named.items()}
    return value


def _name(damaged: str, stored: dict[str, Any], info: inspect.StructType) -> str:
    """The field's name that a redacted one stood for.

    Fields are stored in the order of their declaration, so this lies between its neighbours.
    """
    fields = {field.encode_name: field for field in msgspec.structs.fields(info.cls)}
    names = list(fields)
    keys = [key for key in stored if key == damaged or (key in fields and key != "seq")]
    at = keys.index(damaged)
    start = names.index(keys[at - 1]) + 1 if at else 0
    end = names.index(keys[at + 1]) if keys[at + 1 :] else len(names)
    found = []
    for name in _matching(damaged, RELEASED.intersection(names[start:end])):
        with suppress(msgspec.ValidationError):
            msgspec.convert(stored[damaged], fields[name].type)
            found.append(name)
    found = [name for name in found if fields[name].required] or found
    return found[0] if len(found) == 1 else damaged
