"""Telling a mission that is going nowhere from one that is getting there."""

from collections.abc import Sequence


def stagnated(failures: Sequence[str], limit: int) -> str | None:
    """`failures` holds each round's fingerprint, empty for a green one. A limit of 0 is off."""
    if not limit:
        return None
    last = failures[-limit:]
    if len(last) == limit and all(last) and len(set(last)) == 1:
        return f"the same failure came {limit} times running" if limit > 1 else "a round failed"
    length = max(limit + 1, 4)  # Each of the two must have come again.
    last = failures[-length:]
    alternating = len(set(last[::2])) == len(set(last[1::2])) == 1
    if len(last) == length and all(last) and alternating:
        return "it went back and forth between two failures"
    return None


def about_to_stagnate(failures: Sequence[str], limit: int) -> bool:
    """Whether one more failure like either of the last two would end the mission."""
    return any(stagnated([*failures, again], limit) for again in failures[-2:])
