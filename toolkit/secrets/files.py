"""The files of a project that hold secrets."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from toolkit.guard.rules import listed
from toolkit.secrets.values import in_secret_file, in_settings

# Not secret as a whole, but a token is often kept in them.
SETTINGS = (
    *(".envrc", ".npmrc", ".mcp.json", "settings.json", "settings.local.json"),
    *("secrets.yml", "secrets.yaml", "terraform.tfvars"),
)
FOLDERS_MAX = 10_000
FILE_BYTES_MAX = 256 << 10
LISTING_SECONDS = 60  # For this long a search below the top folder is not made again.


def is_secret_name(name: str) -> bool:
    return listed("secret-name", name.lower()) and not listed("not-secret", name.lower())


def in_file(path: str, text: str) -> dict[str, str]:
    """The secret values of any file, each with its name."""
    name = Path(path).name
    return in_secret_file(name, text) if is_secret_name(name) else in_settings(text)


def secrets_below(root: Path, may_read: Callable[[Path], bool]) -> dict[str, str]:
    """Value -> name. `may_read` is the guard's word, so the owner's policy can open a file."""
    deep = _candidates(root, listing_period())
    found: dict[str, str] = {}
    for path in sorted({*deep, *_search(root, 1)}, reverse=True):
        if path.name in SETTINGS:
            found |= in_settings(text_of(path))
        elif not may_read(path):
            found |= in_secret_file(path.name, text_of(path))
    return found


def listing_period() -> int:
    """A cache key that changes when a search is due again."""
    return int(time.monotonic() // LISTING_SECONDS)


def text_of(path: Path) -> str:
    """A file's text.

    Empty for anything but a regular file that can be read: a pipe might never end.
    """
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(FILE_BYTES_MAX).decode("utf-8-sig", "replace")
    return ""


@lru_cache(maxsize=64)
def _candidates(root: Path, _period: int) -> list[Path]:
    return list(_search(root, FOLDERS_MAX))


def _search(root: Path, folders_max: int) -> Iterator[Path]:
    """Nearest first, and not among dependencies and build output."""
    waiting = deque([str(root)])
    for _ in range(folders_max):
        if not waiting:
            return
        with suppress(OSError), os.scandir(waiting.popleft()) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    if entry.name in SETTINGS or is_secret_name(entry.name):
                        yield Path(entry.path)
                elif entry.name != ".git" and not listed("build-folder", entry.name):
                    waiting.append(entry.path)
