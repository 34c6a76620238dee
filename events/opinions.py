"""Events of the second opinion."""

from typing import Literal

from events.base import MissionEvent
from events.causes.endings import DropReason
from events.values import Direction


class OpinionRequested(MissionEvent, frozen=True, tag="opinion_requested"):
    pass


class ReviewBriefed(MissionEvent, frozen=True, tag="review_briefed"):
    """All that the reviewer is told about the work."""

    facts: tuple[str, ...]
    lenses: tuple[str, ...]  # The most useful first.
    record: tuple[str, ...]  # What earlier directions led to.


class DirectionsGiven(MissionEvent, frozen=True, tag="directions_given"):
    directions: tuple[Direction, ...]
    dropped: int = 0


class OpinionDropped(MissionEvent, frozen=True, tag="opinion_dropped"):
    reason: DropReason


class TriggerMeasured(MissionEvent, frozen=True, tag="trigger_measured"):
    directions: tuple[Direction, ...]
    effectiveness: Literal["high", "medium", "low"]
    new_files: tuple[str, ...]
    new_areas: tuple[str, ...]
    new_calls: int
    cost_usd: float
    tests_added: tuple[str, ...]
    defect_found: bool | None  # None when no test was added, or the old tree could not be run.
