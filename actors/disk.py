"""A full disk pauses the fleet, and room on it again lets the fleet carry on."""

import contextlib
import shutil
from pathlib import Path

from events.base import Event
from events.owner import FleetPaused, FleetResumed

FREE_BYTES_MIN = 20 << 20


def shortage(*folders: Path) -> str | None:
    for folder in folders:
        with contextlib.suppress(OSError):
            if shutil.disk_usage(folder).free < FREE_BYTES_MIN:
                return f"the disk that holds {folder} is full"
    return None


def pause_for(short: str | None, paused: FleetPaused | None, watcher: str) -> list[Event]:
    """Only a pause of the watcher's own is lifted: the owner's stays."""
    if short and not paused:
        return [FleetPaused(f"{short}; work carries on by itself when there is room")]
    return [FleetResumed()] if not short and paused and paused.actor == watcher else []
