"""Making the supervisor's decisions again, to see that the log is what the rules give."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import groupby
from os.path import commonprefix
from typing import Any

import msgspec

from actors.supervisor.decide import decide
from events.base import Event
from events.checks import CheckRequested, LandingRequested
from events.missions import LeaseGranted, MissionEnded, PlanAccepted, SpecVerified, TestChangeRuled
from events.owner import CancelRequested
from events.system import ActorFailed, HostLost, SupervisorStarted, Unreadable, UtcOffsetChanged
from events.turns import TurnRequested
from projections.evolve import evolve
from projections.state import State
from toolkit.secrets.redaction import REDACTED

NOT_DECISIONS = (SupervisorStarted, HostLost, ActorFailed, UtcOffsetChanged)
ONLY_THE_SUPERVISORS = (
    CheckRequested,
    LandingRequested,
    LeaseGranted,
    MissionEnded,
    PlanAccepted,
    SpecVerified,
    TestChangeRuled,
    TurnRequested,
)
SHOWN_CHARS = 400
EITHER_CAUSE = (
    "Either the log was altered, or a version of Automata with other rules wrote it. "
    "Verify an older log with the version that wrote it."
)


class Difference(msgspec.Struct, frozen=True):
    seq: int
    what: str


class Audit(msgspec.Struct):
    decisions: int = 0  # Those that came out the same.
    difference: Difference | None = None  # The first.


def audit(events: Iterable[Event], until: int) -> Audit:
    """A decision that begins by event `until` is read whole."""
    result, state = Audit(), State()
    unread: deque[Event] = deque()  # In the log, but not yet seen by the supervisor.
    cancelled: set[str] = set()
    for (actor, cause), commit in groupby(events, lambda event: (event.actor, event.cause)):
        batch = list(commit)
        if batch[0].seq > until:
            break
        cancelled.update(event.mission for event in batch if isinstance(event, CancelRequested))
        if actor != "supervisor":
            misplaced = (_out_of_place(event, cancelled) for event in batch if event.seq <= until)
            result.difference = next(filter(None, misplaced), None)
        elif made := _decided(batch):
            while unread and unread[0].seq <= cause:
                evolve(state, unread.popleft())
            result.difference = _compare(made, _decided(decide(state, made[0].time)))
            if not result.difference:
                result.decisions += 1
        if result.difference:
            break
        unread.extend(batch)
    return result


def _decided(events: Sequence[Event]) -> list[Event]:
    return [event for event in events if not isinstance(event, NOT_DECISIONS)]


def _out_of_place(event: Event, cancelled: set[str]) -> Difference | None:
    match event:
        case Unreadable():
            return Difference(event.seq, f"It cannot be read: {event.error}")
        case MissionEnded(outcome="cancelled") if event.mission in cancelled:
            return None  # With no fleet up, whoever cancels a mission also ends it.
    if not isinstance(event, ONLY_THE_SUPERVISORS):
        return None
    return Difference(event.seq, f"Only the supervisor decides {event.type}, not {event.actor}.")


def _compare(made: Sequence[Event], again: Sequence[Event]) -> Difference | None:
    if [event.type for event in made] != [event.type for event in again]:
        return _contrast(made[0].seq, _names(made), _names(again))
    for recorded, given in zip(made, again, strict=True):
        for name in recorded.__struct_fields__:
            logged, ruled = (msgspec.to_builtins(getattr(e, name)) for e in (recorded, given))
            if name not in Event.__struct_fields__ and not _same(logged, ruled):
                label = f"{recorded.type} with {name} "
                return _contrast(recorded.seq, repr(logged), repr(ruled), label)
    return None


def _contrast(seq: int, logged: str, ruled: str, label: str = "") -> Difference:
    """Of a long text, the part where they begin to differ."""
    alike = len(commonprefix([logged, ruled]))  # noqa: RUF071 - these are no paths
    start = 0 if alike < SHOWN_CHARS // 2 else alike - SHOWN_CHARS // 4
    label += "…" if start else ""
    has, gives = (label + text[start : start + SHOWN_CHARS] for text in (logged, ruled))
    return Difference(seq, f"The log has:    {has}\nThe rules give: {gives}\n{EITHER_CAUSE}")


def _names(events: Sequence[Event]) -> str:
    return ", then ".join(map(_name, events)) or "nothing"


def _name(event: Event) -> str:
    details = (getattr(event, key, "") for key in ("mission", "outcome", "kind", "task", "reason"))
    return " ".join(filter(None, (event.type, *details)))


def _same(logged: Any, ruled: Any) -> bool:
    if isinstance(logged, str) and isinstance(ruled, str):
        return logged == ruled or _is_redaction_of(logged, ruled)
    if isinstance(logged, dict) and isinstance(ruled, dict):
        return _same(sorted(logged.items()), sorted(ruled.items()))
    if isinstance(logged, list | tuple) and isinstance(ruled, list | tuple):
        return len(logged) == len(ruled) and all(map(_same, logged, ruled))
    return bool(logged == ruled)


def _is_redaction_of(logged: str, text: str) -> bool:
    """What was a secret depends on the writer's environment, so a blank stands for anything."""
    first, *pieces = logged.split(REDACTED)
    if not pieces or not text.startswith(first):
        return False
    position, last = len(first), pieces.pop()
    for piece in pieces:
        if (found := text.find(piece, position)) < 0:
            return False
        position = found + len(piece)
    return text.endswith(last, position)
