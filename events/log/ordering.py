"""Decisions that hold only if nothing was appended since the log was read."""

from collections.abc import Iterable

from events.base import Event
from events.issues import IssueDiscussed, IssueWithdrawn
from events.missions import MissionEnded
from events.owner import MissionQueued, RequestAnswered, Steered

FROM_ISSUES = IssueDiscussed | IssueWithdrawn


def needs_whole_log(events: Iterable[Event]) -> bool:
    """Whether these events may be appended only if nothing else was since the log was read.

    An id is the next free one, the first answer counts, no pass overtakes a message, and
    what an issue does to its mission depends on whether that has begun.
    """
    return any(
        isinstance(event, MissionQueued | RequestAnswered | Steered | FROM_ISSUES)
        or (isinstance(event, MissionEnded) and event.outcome == "passed")
        for event in events
    )
