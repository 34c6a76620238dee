"""A job on a full disk: it waits for room, and what failed for want of it is no verdict."""

import time

from msgspec.structs import replace

from actors.checker.cancellation import POLL_SECONDS, Wanted
from actors.runtime.disk_space import shortage_at
from actors.runtime.site import Site
from events.base import Event
from events.causes.base import Quote
from events.check_results import CheckNotMade, HindsightResult, JudgedResult
from events.checks import CheckFinished, LandingFinished


def await_room(site: Site, wanted: Wanted) -> None:
    while shortage_at(site) and wanted():
        time.sleep(POLL_SECONDS)


def blame_full_disk(site: Site, outputs: list[Event]) -> list[Event]:
    """`outputs` as they are, unless the last is a failure and a disk is now full."""
    match outputs[-1]:
        case CheckFinished(result=JudgedResult(green=True) | HindsightResult(green=True)):
            pass
        case CheckFinished() as check if short := shortage_at(site):
            return [replace(check, result=CheckNotMade(short, "disk_full"))]
        case LandingFinished(result="obstructed") as landing if short := shortage_at(site):
            return [replace(landing, detail=Quote(short), fault="disk_full")]
    return outputs
