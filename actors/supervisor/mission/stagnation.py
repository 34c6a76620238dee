"""Telling a mission that is going nowhere from one that is getting there."""

from collections.abc import Sequence

from events.causes.endings import FailureRepeated, FailuresAlternated


def stagnated(failures: Sequence[str], limit: int) -> FailureRepeated | FailuresAlternated | None:
    """Why the mission has stagnated, if it has.

    `failures` holds each round's fingerprint, empty for a green one. A limit of 0 is off.
    """
    if not limit:
        return None
    last = failures[-limit:]
    if len(last) == limit and all(last) and len(set(last)) == 1:
        return FailureRepeated(limit)
    length = max(limit + 1, 4)  # Each of the two must have come again.
    last = failures[-length:]
    alternating = len(set(last[::2])) == len(set(last[1::2])) == 1
    if len(last) == length and all(last) and alternating:
        return FailuresAlternated()
    return None


def about_to_stagnate(failures: Sequence[str], limit: int) -> bool:
    """Whether one more failure like either of the last two would end the mission."""
    return any(stagnated([*failures, again], limit) for again in failures[-2:])
