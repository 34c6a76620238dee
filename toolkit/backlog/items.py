"""A backlog's items, and recognising them when the file is read again."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Item:
    """One piece of work in a backlog."""

    title: str
    goal: str
    done: bool
    keys: tuple[str, ...]  # Hashes by which it is recognised, the most exact first.
    criteria: tuple[str, ...] = ()
    priority: int = 0  # Higher goes first.
    after: tuple[int, ...] = ()  # The positions of the items that it depends on, all earlier.


def key(*parts: str) -> str:
    """A hash that ignores case, spacing and how accents are encoded."""
    words = "\0".join(" ".join(part.casefold().split()) for part in parts)
    data = unicodedata.normalize("NFKC", words).encode(errors="backslashreplace")
    return hashlib.sha256(data).hexdigest()[:12]


def recognise(items: Sequence[Item], earlier: Mapping[str, Sequence[str]]) -> dict[int, str]:
    """Which items have been seen before, as position -> name. `earlier` maps names to keys.

    Each name goes to one item, and exact matches are made first. So two items with the same words
    stay two, and one that is ticked or moved stays itself.
    """
    by_key = defaultdict(list)
    for name, keys in earlier.items():
        for each in keys:
            by_key[each].append(name)
    found: dict[int, str] = {}
    taken: set[str] = set()
    open_first = sorted(enumerate(items), key=lambda pair: pair[1].done)
    for depth in range(max((len(item.keys) for item in items), default=0)):
        for position, item in open_first:
            if position in found or depth >= len(item.keys):
                continue
            if name := next((n for n in by_key[item.keys[depth]] if n not in taken), ""):
                found[position] = name
                taken.add(name)
    return found
