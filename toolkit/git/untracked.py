"""Which of a working tree's untracked files a snapshot takes."""

import os
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from toolkit.files import write_whole
from toolkit.git.bulk import choose_bulk, describe_bulk, group_of

VERSIONED_BYTES_MIN = 32 << 10  # A smaller file's earlier versions are not counted.


class Selection(NamedTuple):
    """Untracked paths that git does not ignore, by what becomes of them."""

    taken: Collection[str] = ()
    bulk: Collection[str] = ()
    repositories: Collection[str] = ()  # Folders with a `.git` of their own.
    unreadable: Collection[str] = ()

    def among(self, files: Collection[str]) -> "Selection":
        """The part of what is left out that these files belong to."""
        return Selection(
            bulk=[path for path in self.bulk if path in files],
            repositories=[
                top for top in self.repositories if any(f.startswith(top) for f in files)
            ],
            unreadable=[path for path in self.unreadable if path in files],
        )

    def uncovered(self) -> list[str]:
        """What no checkpoint holds, in words."""
        return [
            *(f"{name}, which is bulk data" for name in describe_bulk(self.bulk)),
            *(f"{path}, which has its own .git" for path in self.repositories),
            *(f"{path}, which cannot be read" for path in self.unreadable),
        ]


class PathList:
    """A set of paths in a file of the git directory, which every process's snapshots share."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def read(self) -> set[str]:
        with suppress(FileNotFoundError):
            return set(os.fsdecode(self._file.read_bytes()).split("\0")[:-1])
        return set()

    def write(self, paths: Iterable[str]) -> None:
        write_whole(self._file, b"".join(os.fsencode(path) + b"\0" for path in paths))


class Untracked:
    def __init__(self, root: Path, git_dir: Path, *, bounded: bool) -> None:
        self._root, self._bounded = root, bounded
        self.withheld = PathList(git_dir / "automata-withheld")  # Copied in, and never work.
        # Bulk data stays bulk when it shrinks, or a rollback would take it for new and remove it.
        self._bulk = PathList(git_dir / "automata-bulk")
        self._versions = PathList(git_dir / "automata-versions")  # Each is "SIZE TIME PATH".

    def select(self, listed: Collection[str]) -> Selection:
        """Decide which untracked paths a snapshot takes.

        `listed` is from `git ls-files --others`, where only a repository ends in a slash.
        """
        if not listed:
            return Selection()
        repositories = sorted(path for path in listed if path.endswith("/"))
        files = set(listed).difference(repositories, self.withheld.read())
        bulk = self._bulk_among(files) if self._bounded else set()
        unreadable = sorted(filter(self._is_unreadable, files - bulk))
        return Selection(files.difference(bulk, unreadable), bulk, repositories, unreadable)

    def _bulk_among(self, files: set[str]) -> set[str]:
        groups, known = {path: group_of(path) for path in files}, self._bulk.read()
        others = (path for path, group in groups.items() if not (path in known or group in known))
        stats = {path: self._stat(path) for path in others}
        chosen = choose_bulk({p: size for p, (size, _) in stats.items()}, self._earlier(stats))
        chosen |= known & {*groups, *groups.values()}
        if chosen != known:
            self._bulk.write(chosen)
        return {path for path, group in groups.items() if path in chosen or group in chosen}

    def _earlier(self, stats: dict[str, tuple[int, int]]) -> Counter[str]:
        """The bytes of each file's earlier versions. Notes the present ones."""
        noted, totals = self._versions.read(), Counter[str]()
        present = {f"{n} {time} {p}" for p, (n, time) in stats.items() if n >= VERSIONED_BYTES_MIN}
        past = {each for each in noted - present if each.split(" ", 2)[2] in stats}
        for size, _, path in (each.split(" ", 2) for each in past):
            totals[path] += int(size)
        if past | present != noted:
            self._versions.write(past | present)
        return totals

    def _stat(self, path: str) -> tuple[int, int]:
        """Its size, and the time of its last change."""
        try:
            about = os.lstat(f"{self._root}/{path}")
        except OSError:  # It has gone since it was listed.
            return 0, 0
        return about.st_size, about.st_mtime_ns

    def _is_unreadable(self, path: str) -> bool:
        whole = self._root / path
        return not os.access(whole, os.R_OK) and not whole.is_symlink() and whole.exists()
