"""Files that were written in a tree since some time, and that its commit would not hold."""

import filecmp
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from toolkit.git.repository import Repository

CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"}
TOOLS_OWN = {".automata", ".git", ".cc-writes"}  # The last is made by Claude Code's sandbox.
SCRATCH = frozenset({*CACHES, *TOOLS_OWN, ".coverage", ".eslintcache", ".DS_Store"})
# Installed packages and build caches, known by a folder's name or by a file in it.
INSTALLED = frozenset({"node_modules", ".tox", ".nox", ".gradle", ".yarn", ".next", ".turbo"})
INSTALLED_MARKS = frozenset({"CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "maven-status"})
FILES_SEEN_MAX = 200_000  # In one ignored folder.

Dropped = dict[str, list[str]]  # The files, by the topmost path that the commit lacks.


@dataclass(frozen=True)
class Search:
    """A search of a working tree for what was written `since`, and is not in `tree`."""

    repository: Repository
    tree: str  # Of the commit.
    since: float

    def by_hand(self, until: float, clean: Path | None = None) -> Dropped:
        """Those that neither the check that began at `until` nor an install has made."""
        submodules = self.repository.gitlinks(self.tree) if clean else []
        return self._find([*self._outside(), *submodules], until, clean, installed=False)

    def differing_from(self, clean: Path, changed: Iterable[str]) -> Dropped:
        """All that a clean checkout lacks or has otherwise, since any may be why it fails."""
        tops = [*self._outside(), *self.repository.gitlinks(self.tree), *changed]
        return self._find(tops, float("inf"), clean, installed=True)

    def _outside(self) -> list[str]:
        with self.repository.scratch_index(self.tree) as index:
            listing = self.repository.run("ls-files", "-z", "--others", "--directory", index=index)
        return [path.rstrip("/") for path in listing.split("\0")[:-1]]

    def _find(
        self, tops: Iterable[str], until: float, clean: Path | None, *, installed: bool
    ) -> Dropped:
        root, found = self.repository.root, {}
        for top in tops:
            written = [
                path
                for path, time in islice(_walk(root, top, installed=installed), FILES_SEEN_MAX)
                if self.since < time < until and not (clean and _is_same(root / path, clean / path))
            ]
            if written:
                found[top] = sorted(written)
        return found


def _walk(root: Path, top: str, *, installed: bool) -> Iterator[tuple[str, float]]:
    """Each file and empty folder at or below `top`, with the time of its last change."""
    waiting = [top] if SCRATCH.isdisjoint(top.split("/")) else []
    while waiting:
        path = waiting.pop()
        name, whole = path.rpartition("/")[2], f"{root}/{path}"
        if name in SCRATCH or (name in INSTALLED and not installed):
            continue
        try:
            time = os.lstat(whole).st_ctime
            is_folder = os.path.isdir(whole) and not os.path.islink(whole)  # noqa: PTH112, PTH114
            names = os.listdir(whole) if is_folder else []  # noqa: PTH208 - there may be many
        except OSError:  # Gone, or not ours to read.
            continue
        if not names:
            yield f"{path}/" if is_folder else path, time
        elif installed or INSTALLED_MARKS.isdisjoint(names):
            waiting += (f"{path}/{name}" for name in names)


def _is_same(ours: Path, theirs: Path) -> bool:
    if not ours.is_file():
        return os.path.lexists(theirs)
    try:
        modes = {os.access(each, os.X_OK) for each in (ours, theirs)}
        return len(modes) == 1 and filecmp.cmp(ours, theirs, shallow=False)
    except OSError:
        return False
