"""Capability families: the file that says which subagents to generate."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from actors.runner.reports.documents import (
    DocumentError,
    load_yaml,
    misspellings,
    read_text,
    shown,
)
from events.errors import SetupError

FILE_NAME = "capability-families.yaml"
DEFAULT_FAMILIES = Path(__file__).with_name(FILE_NAME)
TOOLS = {
    "engineering": ("Read", "Grep", "Glob", "Edit", "Write", "Bash"),
    "audit": ("Read", "Grep", "Glob", "Bash"),
    "executive": ("Read", "Grep", "Glob", "Write"),
    "orchestrator": ("Read", "Grep", "Glob", "Write", "Edit"),
}

_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_CASELESS = ("id", "type", "tier")

Text = Annotated[str, Meta(pattern=r"\S")]
Texts = Annotated[tuple[Text, ...], Meta(min_length=1)]


class Family(Struct, frozen=True, rename="kebab"):
    id: str
    type: str
    capability: Text
    use_when: Text
    exclusions: Texts
    steps: Texts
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
    try:
        document = load_yaml(read_text(path))
    except DocumentError as error:
        raise SetupError(f"{path}: {error}") from error
    match document:
        case {"families": [_, *_] as entries}:
            return _families(entries, path)
    found = f"the keys {shown(list(document))}" if isinstance(document, dict) else shown(document)
    raise SetupError(
        f"{path}: needs `families`, a list that is not empty; found {found}. "
        "`automata agents defaults` prints an example."
    )


def _families(entries: list[object], path: Path) -> list[Family]:
    families, faults = [], []
    for number, entry in enumerate(entries, 1):
        try:
            families.append(_family(entry))
        except msgspec.ValidationError as error:
            name = f" ({shown(entry['id'])})" if isinstance(entry, dict) and "id" in entry else ""
            faults.append(f"family {number}{name}: {error}")
    uses = Counter(family.id for family in families)
    faults += [
        f"the id {name!r} is used {count} times" for name, count in uses.items() if count > 1
    ]
    if faults:
        raise SetupError("\n  ".join([f"{path} is not valid:", *faults]))
    return families


def _family(entry: object) -> Family:
    if isinstance(entry, dict):
        _refuse_unknown_keys(entry)
        entry |= {key: entry[key].lower() for key in _CASELESS if isinstance(entry.get(key), str)}
    family = msgspec.convert(entry, Family)
    if not _ID.fullmatch(family.id):
        raise msgspec.ValidationError("the id must be up to 64 letters, digits, - and _")
    for key, allowed in (("type", tuple(TOOLS)), ("tier", ("standard", "heavy"))):
        if (value := getattr(family, key)) not in allowed:
            raise msgspec.ValidationError(
                f"{key} {shown(value)} is not one of {', '.join(allowed)}"
            )
    return family


def _refuse_unknown_keys(entry: dict[object, object]) -> None:
    known = Family.__struct_encode_fields__
    meant = {key: f" (did you mean {right}?)" for right, key in misspellings(entry, known).items()}
    unknown = [f"{shown(key)}{meant.get(str(key), '')}" for key in entry if key not in known]
    if unknown:
        raise msgspec.ValidationError(
            f"unknown key {', '.join(unknown)}; the keys are {', '.join(known)}"
        )
