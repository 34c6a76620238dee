"""Throwaway files and folders that a confined command sees in place of the real ones."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice
from pathlib import Path

from toolkit.sandbox.home import REGISTRY_SETTINGS
from toolkit.sandbox.places import without_logins
from toolkit.secrets.git_settings import without_git_logins

NAMES_MAX = 40  # Of one secret folder.
COPIED_FROM_GIT = ("hooks", "info", "refs", "reftable")
_SETTINGS_NAMES = {Path(entry).name for entry in REGISTRY_SETTINGS}


class StandIns:
    def __init__(self, folder: Path) -> None:
        self._names = (folder / str(number) for number in count())
        self._blanks: dict[Path, Path] = {}

    def empty(self, real: Path) -> Path:
        made = next(self._names)
        made.mkdir(mode=0o700) if real.is_dir() else made.touch(mode=0o600)
        return made

    def blank(self, real: Path) -> Path:
        """An empty stand-in.

        With the real one's files by name, so that `opened` can tell which of them were read.
        """
        made = self.empty(real)
        for file in files_in(real):
            blank = made / file.relative_to(real)
            blank.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            blank.touch(mode=0o600)
            if file == real and real.name in _SETTINGS_NAMES:
                blank.write_bytes(without_logins(real.read_bytes()))
            else:
                blank.write_bytes(b"\n")  # Some disks do not note a read of nothing.
            os.utime(blank, (0, blank.stat().st_mtime))
            self._blanks[file] = blank
        return made

    def opened(self) -> list[Path]:
        """The real files whose blanks have been read. A disk with `noatime` tells of none."""
        found = []
        for real, blank in self._blanks.items():
            with suppress(OSError):
                if blank.lstat().st_atime:
                    found.append(real)
        return found

    def git_settings(self, real: Path) -> Path:
        """A copy of a file of git's settings, without its logins."""
        made = self.empty(real)
        made.write_bytes(os.fsencode(without_git_logins(os.fsdecode(real.read_bytes()))))
        return made

    def git_folder(self, real: Path) -> Path:
        """A copy of its small parts. A hook installer succeeds there, and installs nothing."""
        made = self.empty(real)
        for entry in real.iterdir():
            with suppress(OSError):  # Git may be at work in it.
                if entry.name in COPIED_FROM_GIT:
                    shutil.copytree(entry, made / entry.name, ignore=_not_needed)
                elif entry.is_symlink() and entry.is_dir():
                    (made / entry.name).symlink_to(entry.resolve())
                elif entry.is_file() and entry.suffix != ".lock":
                    shutil.copy2(entry, made)
        return made


def _not_needed(folder: str, names: list[str]) -> list[str]:
    """Locks, git's sample hooks, and Automata's many checkpoints."""
    ours = ["automata"] if Path(folder).name == "refs" else []
    return ours + [name for name in names if name.endswith((".lock", ".sample"))]


def files_in(path: Path) -> Iterator[Path]:
    """The first few in a folder, from the top down; or the file itself."""
    if path.is_file():
        return iter([path])
    files = (Path(folder, name) for folder, _, names in os.walk(path) for name in sorted(names))
    return islice(filter(os.path.isfile, files), NAMES_MAX)
