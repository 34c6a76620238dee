"""A full disk pauses the fleet, and room on it again lets the fleet carry on."""

import contextlib
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from events.base import Event
from events.owner import FleetPaused, FleetResumed

if TYPE_CHECKING:
    from actors.runtime.site import Site

FREE_BYTES_MIN = 20 << 20
FREE_FILES_MIN = 100


def shortage(*folders: Path) -> str | None:
    """Measured, since any program may print that a disk is full, and in any language."""
    for folder in folders:
        with contextlib.suppress(OSError):
            disk = os.statvfs(folder)
            if disk.f_bavail * disk.f_frsize < FREE_BYTES_MIN:
                return f"the disk that holds {folder} is full"
            if disk.f_files and disk.f_favail < FREE_FILES_MIN:  # Some systems set no limit.
                return f"the disk that holds {folder} is full: it can take no more files"
    return None


def shortage_at(site: "Site") -> str | None:
    """Of the disks that a mission writes to."""
    return shortage(site.root, site.state_dir, Path(tempfile.gettempdir()))


def pause_for(short: str | None, paused: FleetPaused | None, watcher: str) -> list[Event]:
    """Only a pause of the watcher's own is lifted: the owner's stays."""
    if short and not paused:
        return [FleetPaused(f"{short}; work carries on by itself when there is room")]
    return [FleetResumed()] if not short and paused and paused.actor == watcher else []
