"""Finding bubblewrap and socat, or installing them once."""

import os
import shutil
import sys
import time
from contextlib import suppress

from toolkit import conda

PACKAGES = {"bwrap": "bubblewrap", "socat": "socat"}
NAME = "sandbox"
RETRY_SECONDS = 3600  # A machine with no network is not held up at every launch.


def with_tools(search: str) -> str:
    """A PATH that also leads to the two as Automata installed them, and to nothing else of it."""
    links = conda.own_cache() / NAME / "links"
    return f"{search}{os.pathsep}{links}" if links.is_dir() else search


def find(program: str) -> str | None:
    return shutil.which(program, path=with_tools(os.environ.get("PATH", os.defpath)))


def provide() -> str:
    """Installs them on a Linux machine that lacks either. Returns why that failed, if it did."""
    if sys.platform != "linux" or all(map(find, PACKAGES)):
        return ""
    note = conda.own_cache() / f"{NAME}.failed"
    with suppress(OSError):
        if time.time() - note.stat().st_mtime < RETRY_SECONDS:
            return note.read_text()
    notice = "Installing bubblewrap and socat from conda-forge, once."
    failure = conda.install(NAME, [*PACKAGES.values()], notice).rpartition("\n")[2]
    with suppress(OSError):
        if programs := conda.programs_of(NAME):
            (links := programs.with_name("links")).mkdir(exist_ok=True)
            for program in PACKAGES:
                with suppress(FileExistsError):
                    (links / program).symlink_to(f"../bin/{program}")
        else:
            note.write_text(failure)
    return failure
