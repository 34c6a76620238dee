"""Choosing events by mission, type, actor and time."""

import difflib
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from datetime import time as time_of_day
from fnmatch import fnmatchcase
from typing import Literal

from actors.runtime.owner import mission_id
from events.base import Event, mission_of
from events.log.codec import KINDS
from toolkit.errors import SetupError

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


@dataclass(frozen=True)
class Bound:
    """An end of a range, which is part of it."""

    field: Literal["seq", "time"]
    value: float


@dataclass(frozen=True)
class Filter:
    """An empty set admits everything."""

    missions: frozenset[str]
    types: frozenset[str]
    actors: frozenset[str]
    since: Bound
    until: Bound

    def admits(self, event: Event) -> bool:
        return (
            (not self.missions or mission_of(event) in self.missions)
            and (not self.types or event.type in self.types)
            and (not self.actors or bool(self.actors & actor_names(event)))
            and getattr(event, self.since.field) >= self.since.value
            and getattr(event, self.until.field) <= self.until.value
        )


def actor_names(event: Event) -> set[str]:
    """The actors that a name stands for. `runner` stands for the runner of every host."""
    return {event.actor, event.actor.partition("@")[0]}


def make_filter(
    missions: Iterable[str],
    types: Iterable[str],
    actors: Iterable[str],
    since: str | None,
    until: str | None,
    now: float,
) -> Filter:
    return Filter(
        frozenset(map(mission_id, _listed(missions))),
        frozenset(kind for pattern in _listed(types) for kind in _types_like(pattern)),
        frozenset(_listed(actors)),
        Bound("seq", 0) if since is None else bound(since, now),
        Bound("seq", math.inf) if until is None else bound(until, now),
    )


def bound(text: str, now: float) -> Bound:
    """An event's number, an age such as 8h, the last time that it was 22:00, or an ISO date."""
    text = text.strip()
    if re.fullmatch(r"[0-9]{1,15}", text):
        return Bound("seq", int(text))
    if age := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([smhdw])", text):
        return Bound("time", now - float(age[1]) * SECONDS[age[2]])
    try:
        if re.fullmatch(r"\d\d?:\d\d(?::\d\d)?", text):
            today = datetime.fromtimestamp(now)  # noqa: DTZ006 - the wall clock is what is meant
            hour, _, rest = text.partition(":")
            moment = datetime.combine(today, time_of_day.fromisoformat(f"{hour:0>2}:{rest}"))
            if moment > today:
                moment -= timedelta(days=1)
            return Bound("time", moment.timestamp())
        return Bound("time", datetime.fromisoformat(text).timestamp())
    except (ValueError, OverflowError) as error:
        raise SetupError(
            f"{text!r} is not a moment. Give an event's number, an age such as 8h, "
            "a time such as 22:00, or a date such as 2027-01-31 or 2027-01-31T22:00."
        ) from error


def _listed(values: Iterable[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def _types_like(given: str) -> list[str]:
    """A whole name, a pattern, or a first word: `check` is `check_*`."""
    pattern = given.lower().replace("-", "_")
    if found := [k for k in KINDS if fnmatchcase(k, pattern) or fnmatchcase(k, f"{pattern}_*")]:
        return found
    close = difflib.get_close_matches(pattern, KINDS, 1)
    hint = f"Did you mean {close[0]}?" if close else f"The types: {', '.join(sorted(KINDS))}."
    raise SetupError(f"There is no event type called {given}. {hint}")
