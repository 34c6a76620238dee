"""Which values a commit's files contain. Whoever can read the repository knows those."""

import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

SEARCH_SECONDS = 60


@lru_cache(maxsize=256)
def tracked(
    root: Path, commit: str, values: frozenset[str], skip: Callable[[str], bool] | None = None
) -> frozenset[str]:
    """The values that the commit's files contain.

    `skip` picks, by name, files that do not count. Where git cannot tell, none is tracked.
    """
    seen: set[str] = set()
    if wanted := b"".join(os.fsencode(value) + b"\n" for value in values if "\n" not in value):
        options = ("-F", "-I", "-z", "--no-color", "--no-line-number", "--no-column", "-f", "-")
        for line in os.fsdecode(_git(root, "grep", *options, commit, "--", given=wanted)).split(
            "\n"
        ):
            path, _, text = line.partition("\0")
            if not (skip and skip(path.partition(":")[2].rpartition("/")[2])):
                seen.update(value for value in values - seen if value in text)
    return frozenset(seen)


def head_of(root: Path) -> str:
    """The commit at HEAD. Empty outside git, and before the first commit."""
    return _git(root, "rev-parse", "--verify", "--quiet", "HEAD").decode().strip()


def _git(root: Path, *arguments: str, given: bytes = b"") -> bytes:
    argv = ["git", "-C", str(root), *arguments]
    with suppress(OSError, subprocess.TimeoutExpired):
        return subprocess.run(argv, input=given, capture_output=True, timeout=SEARCH_SECONDS).stdout
    return b""
