"""Expected values that are kept in files: snapshots, golden files and tables of cases."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from toolkit.integrity.interpreter.suite import Suite
from toolkit.integrity.languages.catalog import language_of
from toolkit.integrity.paths import is_document, is_test_path
from toolkit.integrity.terms import quoted
from toolkit.integrity.weakening import Weakening

_EXPECTED = re.compile(
    r"snap|golden|expect|approved|\bwant|cases|vectors|\.(out|ambr|stderr|stdout)$"
)
_TABLE = re.compile(r"\.(snap|ambr|jsonl?|[ct]sv|ya?ml)$|cases")
_JEST_ENTRY = "exports[`"
_DATA = re.compile(r"(testdata|fixtures?|data|resources)(__)?/.*\.(jsonl?|ya?ml|[ct]sv|txt)$")


def changed_expectations(
    before: Suite, after: Suite, changed: Sequence[str]
) -> Iterator[Weakening]:
    files = [*filter(_holds_expectations, changed)]
    arrived = dict.fromkeys(after.text(path) for path in files if not before.text(path))
    for path in files:
        old, new = before.text(path), after.text(path)
        if not old or (not new and old in arrived):  # It is new, or was only moved.
            continue
        if path.endswith(".snap") and _JEST_ENTRY in old:  # An entry may follow its test elsewhere.
            new = "\n".join([new, *arrived, ""])
        yield from (Weakening(path, "", change) for change in _changes(path, old, new))


def _holds_expectations(path: str) -> bool:
    if language_of(path) or not (is_test_path(path) or "golden" in path):
        return False
    return bool(_EXPECTED.search(path.lower()) or (_DATA.search(path) and not is_document(path)))


def _changes(path: str, old: str, new: str) -> Iterator[str]:
    """The changes to expected values. Tables and snapshots may grow; a golden output may not."""
    if not new and not _EXPECTED.search(path.lower()):
        return  # A test that needs a deleted input fails by itself.
    was, now = Counter(_entries(path, old)), Counter(_entries(path, new))
    lost, gained = list(was - now), list(now - was)
    grows = _TABLE.search(path) or not _EXPECTED.search(path)
    if lost and gained:
        yield f"expected data changed: {quoted(lost[0])} became {quoted(gained[0])}{_more(lost)}"
    elif lost:
        yield f"expected data removed: {quoted(lost[0])}{_more(lost)}"
    elif gained and not grows:
        yield f"expected output gained {quoted(gained[0])}{_more(gained)}"
    elif not grows and (moved := _first_moved(old, new)):
        yield f"expected output rearranged at {quoted(moved)}"


def _first_moved(old: str, new: str) -> str | None:
    """The first line that has another place or indentation."""
    was, now = (
        [each.rstrip() for each in text.splitlines() if each.strip()] for text in (old, new)
    )
    return next((a.strip() for a, b in zip(was, now, strict=False) if a != b), None)


def _more(entries: list[str]) -> str:
    return f", then {quoted(' | '.join(entries[1:]))}" if len(entries) > 1 else ""


def _entries(path: str, text: str) -> list[str]:
    if path.endswith(".json"):
        try:
            return list(_rows(json.loads(text), ""))
        except (ValueError, RecursionError):
            pass  # Broken on purpose, perhaps: compare its lines.
    if _JEST_ENTRY in text:  # A Jest snapshot's title follows its test's, which may be renamed.
        return [
            " ".join(each.partition("`] = ")[2].split()) for each in text.split(_JEST_ENTRY)[1:]
        ]
    return [line.strip() for line in text.splitlines() if line.strip()]


def _rows(value: object, where: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _rows(each, f"{where}{key}: ")
    else:
        for each in value if isinstance(value, list) else [value]:
            yield where + json.dumps(each, sort_keys=True, ensure_ascii=False)
