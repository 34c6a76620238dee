"""Pausing the fleet while a disk is full, and resuming it when there is room."""

import contextlib
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from events.base import Event
from events.causes.waits import DiskFull, RoomAwaited
from events.owner import FleetPaused, FleetResumed
from projections.text.wording import render

if TYPE_CHECKING:
    from actors.runtime.site import Site

FREE_BYTES_MIN = 20 << 20
FREE_FILES_MIN = 100


def full_disk(*folders: Path) -> DiskFull | None:
    """Measured, since any program may print that a disk is full, and in any language."""
    for folder in folders:
        with contextlib.suppress(OSError):
            disk = os.statvfs(folder)
            if disk.f_bavail * disk.f_frsize < FREE_BYTES_MIN:
                return DiskFull(str(folder))
            if disk.f_files and disk.f_favail < FREE_FILES_MIN:  # Some systems set no limit.
                return DiskFull(str(folder), of_files=True)
    return None


def full_disk_at(site: "Site") -> DiskFull | None:
    """Of the disks that a mission writes to."""
    return full_disk(site.root, site.state_dir, Path(tempfile.gettempdir()))


def shortage(*folders: Path) -> str | None:
    """`full_disk` in words, for an error."""
    return render(full) if (full := full_disk(*folders)) else None


def shortage_at(site: "Site") -> str | None:
    """`full_disk_at` in words, for an error."""
    return render(full) if (full := full_disk_at(site)) else None


def pause_for(full: DiskFull | None, paused: FleetPaused | None, watcher: str) -> list[Event]:
    """The event that pauses the fleet for a full disk, or resumes it.

    Only a pause of the watcher's own is lifted: the owner's stays.
    """
    if full and not paused:
        return [FleetPaused(RoomAwaited(full))]
    return [FleetResumed()] if not full and paused and paused.actor == watcher else []
