"""Where in the log the events about each mission and request are."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from msgspec import Struct

from events.base import Event, MissionEvent, mission_of
from events.owner import BudgetChanged, FleetPaused, FleetResumed, RequestAnswered, RequestOpened
from events.system import HostLost
from projections.rules.barriers import HOLDS_EVERYONE

BLOCK = 64  # Events. The index names blocks, which are few for a mission and quick to read.
# Subjects beside the ids: what can change the course of a mission that it does not name.
PAUSES, HOLDS, LOSSES_AND_CAPS = "pauses", "holds", "losses and caps"


def subjects_of(event: Event) -> tuple[str, ...]:
    name = mission_of(event)
    match event:
        case RequestOpened() if event.kind in HOLDS_EVERYONE:
            return name, event.request, HOLDS
        case RequestOpened() | RequestAnswered():
            return name, event.request
        case FleetPaused() | FleetResumed():
            return (PAUSES,)
        case HostLost() | BudgetChanged(mission=""):
            return (LOSSES_AND_CAPS,)
    return (name,)


class LogIndex(Struct):
    blocks: dict[str, list[int]] = {}  # By subject, in order.

    def add(self, events: Iterable[Event]) -> None:
        """Note events that follow those already noted."""
        found: set[tuple[int, str]] = set()
        for event in events:
            block = (event.seq - 1) // BLOCK
            if isinstance(event, MissionEvent):  # Nearly all are.
                found.add((block, event.mission))
            else:
                found.update((block, subject) for subject in subjects_of(event) if subject)
        for block, subject in sorted(found):
            if (known := self.blocks.setdefault(subject, []))[-1:] != [block]:
                known.append(block)

    def ranges(self, subjects: Iterable[str], after: int, until: int) -> Iterator[range]:
        """Ranges of event numbers, in order, that hold all those about the subjects."""
        wanted: set[int] = set()
        for subject in subjects:
            known = self.blocks.get(subject, [])
            first, last = after // BLOCK, (until - 1) // BLOCK
            wanted.update(known[bisect_left(known, first) : bisect_right(known, last)])
        for block in sorted(wanted):
            if numbers := range(max(block * BLOCK, after) + 1, min((block + 1) * BLOCK, until) + 1):
                yield numbers

    def start_of_last(self, subject: str, before: int) -> int:
        """A place in the log that the last event about a subject, before this one, comes after."""
        known = self.blocks.get(subject, [])
        earlier = bisect_left(known, (before - 1) // BLOCK)
        return known[earlier - 1] * BLOCK if earlier else 0
