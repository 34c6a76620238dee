"""Choosing the untracked data that is too large for a checkpoint. Pure: the sizes are given."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from posixpath import commonpath

FILE_BYTES_MAX = 5 << 20
TOTAL_BYTES_MAX = 50 << 20
FILES_MAX = 5000


def group_of(path: str) -> str:
    """Files of one type below one top folder go together, so `data/*.jpg` spares `data/load.py`."""
    top, slash, _ = path.partition("/")
    _, dot, suffix = path.rpartition("/")[2].rpartition(".")
    typed = dot and suffix[:1].isalpha()
    return f"{top if slash else '.'}/*{dot + suffix if typed else ''}"


def choose_bulk(sizes: Mapping[str, int], earlier: Mapping[str, int] | None = None) -> set[str]:
    """Large files by their paths, then the heaviest groups until the rest is within the limits.

    `earlier` has the bytes of a file's earlier versions, which checkpoints hold too.
    """
    chosen = {path for path, size in sizes.items() if size > FILE_BYTES_MAX}
    counts: dict[str, int] = defaultdict(int)
    weights: dict[str, int] = defaultdict(int)
    for path in sizes.keys() - chosen:
        counts[group := group_of(path)] += 1
        weights[group] += sizes[path] + (earlier or {}).get(path, 0)
    for amounts, limit in ((counts, FILES_MAX), (weights, TOTAL_BYTES_MAX)):
        left = sorted((amount, group) for group, amount in amounts.items() if group not in chosen)
        total = sum(amount for amount, _ in left)
        while total > limit:
            amount, group = left.pop()
            chosen.add(group)
            total -= amount
    return chosen


def describe_bulk(paths: Iterable[str]) -> Iterator[str]:
    groups = defaultdict(list)
    for path in paths:
        groups[group_of(path)].append(path)
    for group, members in sorted(groups.items()):
        if len(members) <= 3:
            yield from sorted(members)
        else:
            pattern = group.partition("/")[2]
            yield f"{commonpath(members) or '.'}/{pattern} ({len(members):,} files)"
