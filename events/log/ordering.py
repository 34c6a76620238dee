"""Decisions that hold only if nothing was appended since the log was read."""

from collections.abc import Iterable

from events.base import Event
from events.missions import MissionEnded
from events.owner import MissionQueued, RequestAnswered, Steered


def needs_whole_log(events: Iterable[Event]) -> bool:
    """Whether these events may be appended only if nothing else was since the log was read.

    An id is the next free one, the first answer counts, and no pass overtakes a message.
    """
    return any(
        isinstance(event, MissionQueued | RequestAnswered | Steered)
        or (isinstance(event, MissionEnded) and event.outcome == "passed")
        for event in events
    )
