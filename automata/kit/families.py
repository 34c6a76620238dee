"""Capability families: the file that says which subagents to generate."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from toolkit.errors import SetupError
from toolkit.subagent_reports.documents import (
    DocumentError,
    described,
    is_text,
    load_yaml,
    misspellings,
    read_text,
    shown,
    wrong_field,
)

FILE_NAME = "capability-families.yaml"
DEFAULT_FAMILIES = Path(__file__).with_name(FILE_NAME)
TOOLS = {
    "engineering": ("Read", "Grep", "Glob", "Edit", "Write", "Bash"),
    "audit": ("Read", "Grep", "Glob", "Bash"),
    "executive": ("Read", "Grep", "Glob", "Write"),
    "orchestrator": ("Read", "Grep", "Glob", "Write", "Edit"),
}
TIERS = ("standard", "heavy")

_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_CASELESS = ("id", "type", "tier")
_EXAMPLE = "`automata agents defaults` prints an example."


class Family(Struct, frozen=True, rename="kebab"):
    id: str
    type: str
    capability: str
    use_when: str
    exclusions: tuple[str, ...]
    steps: tuple[str, ...]
    tier: str = "standard"


def families_file(workspace: Path) -> Path:
    """The workspace's own file, which replaces the default one."""
    places = (workspace / FILE_NAME, workspace / ".automata" / FILE_NAME)
    found = [
        path for place in places for path in (place, place.with_suffix(".yml")) if path.exists()
    ]
    if len(found) > 1:
        raise SetupError(f"both {found[0]} and {found[1]} exist; keep one, or pass --families")
    return found[0] if found else DEFAULT_FAMILIES


def load_families(path: Path) -> list[Family]:
    entries = [_in_lower_case(entry) for entry in _entries(path)]
    if faults := list(_faults(entries)):
        raise SetupError("\n  ".join([f"{path} is not valid:", *faults]))
    return msgspec.convert(entries, list[Family])


def _entries(path: Path) -> list[object]:
    try:
        document = load_yaml(read_text(path))
    except DocumentError as error:
        raise SetupError(f"{path}: {error}") from error
    match document:
        case {"families": [_, *_] as entries}:
            return list(entries)
        case None | {"families": [] | None}:
            raise SetupError(
                f"{path} lists no family, so nothing was changed. Add one under `families:`, or "
                f"delete the file to use the default ones. {_EXAMPLE}"
            )
        case dict():
            fault = wrong_field(document, "families", "a list, with `- ` before each family")
        case _:
            fault = f"must start with `families:`; found {described(document)}"
    raise SetupError(f"{path}: {fault}. {_EXAMPLE}")


def _in_lower_case(entry: object) -> object:
    if not isinstance(entry, dict):
        return entry
    given = (key for key in _CASELESS if isinstance(entry.get(key), str | int))
    return entry | {key: str(entry[key]).lower() for key in given}


def _faults(entries: list[object]) -> Iterator[str]:
    uses: Counter[str] = Counter()
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict):
            yield f"family {number}: must be keys with values; found {described(entry)}"
            continue
        label = f"family {number}"
        if is_text(entry.get("id")):
            label += f" ({shown(entry['id'])})"
            uses[entry["id"]] += 1
        yield from (f"{label}: {fault}" for fault in _unknown_keys(entry) or _wrong_values(entry))
    for name, count in uses.items():
        if count > 1:
            yield f"the id {shown(name)} is used {count} times"


def _unknown_keys(entry: dict[Any, object]) -> list[str]:
    known = Family.__struct_encode_fields__
    hints = {key: f"did you mean {right}?" for right, key in misspellings(entry, known).items()}
    usual_hint = f"the keys are {', '.join(known)}"
    return [
        f"unknown key {shown(key)} ({hints.get(key, usual_hint)})"
        for key in entry
        if key not in known
    ]


def _wrong_values(entry: dict[Any, object]) -> Iterator[str]:
    name = entry.get("id")
    if not (isinstance(name, str) and _ID.fullmatch(name)):
        yield wrong_field(entry, "id", "up to 64 letters, digits, - and _")
    if entry.get("type") not in tuple(TOOLS):
        yield wrong_field(entry, "type", f"one of {', '.join(TOOLS)}")
    if "tier" in entry and entry["tier"] not in TIERS:
        yield wrong_field(entry, "tier", " or ".join(TIERS))
    for key in ("capability", "use-when"):
        if not is_text(entry.get(key)):
            yield wrong_field(entry, key, "text that is not empty")
    for key in ("exclusions", "steps"):
        items = entry.get(key)
        if not isinstance(items, list) or not items:
            yield wrong_field(entry, key, "a list of at least one text, such as [first, second]")
            continue
        for index, item in enumerate(items):
            if not is_text(item):
                found = described(item)
                yield f"{key}[{index}]: must be text (quote it if it has a colon); found {found}"
