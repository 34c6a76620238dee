"""Making the supervisor's decisions again, to see that the log is what the rules give."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from os.path import commonprefix
from typing import Any

import msgspec
from msgspec.structs import replace

from actors.supervisor.decide import decide
from automata.history.invariants import violation
from events.base import Event
from events.checks import CheckRequested, LandingRequested
from events.missions import (
    LeaseGranted,
    MissionEnded,
    OldFailuresRuled,
    PlanAccepted,
    SpecVerified,
    TestChangeRuled,
    VerdictMissing,
)
from events.owner import CancelRequested, MissionQueued
from events.system import (
    ActorFailed,
    HostLost,
    LogCreated,
    SupervisorStarted,
    Unreadable,
    UtcOffsetChanged,
)
from events.turns import TurnRequested
from projections.evolve import evolve
from projections.rules.version import RULES_VERSION
from projections.state import State
from toolkit.secrets.redaction import REDACTED

NOT_DECISIONS = (SupervisorStarted, HostLost, ActorFailed, UtcOffsetChanged)
ONLY_THE_SUPERVISORS = (
    CheckRequested,
    LandingRequested,
    LeaseGranted,
    MissionEnded,
    OldFailuresRuled,
    PlanAccepted,
    SpecVerified,
    TestChangeRuled,
    TurnRequested,
    VerdictMissing,
)
SHOWN_CHARS = 400
# Where these fields hold plain text, it is wording. Where they hold causes, those are compared.
WORDING = frozenset({"reason", "text", "evidence", "gaps", "fault", "refusal", "error"})
ALTERED = "These very rules wrote the log, so it was altered."


class Difference(msgspec.Struct, frozen=True):
    seq: int
    what: str


class Audit(msgspec.Struct):
    decisions: int = 0  # Those under today's rules that came out the same.
    under_other_rules: int = 0  # Those of another version, of which only the invariants hold.
    now_otherwise: list[int] = []  # Those of them where today's rules would take another step.
    difference: Difference | None = None  # The first.


def audit(events: Iterable[Event], until: int) -> Audit:
    """A decision that begins by event `until` is read whole."""
    result, state, rules, log_format = Audit(), State(), RULES_VERSION, 1
    unread: deque[Event] = deque()  # In the log, but not yet seen by the supervisor.
    cancelled: set[str] = set()
    for (actor, cause), commit in groupby(events, lambda event: (event.actor, event.cause)):
        batch = list(commit)
        if batch[0].seq > until:
            break
        for event in batch:
            match event:
                case CancelRequested():
                    cancelled.add(event.mission)
                case LogCreated():
                    log_format = event.format
                case SupervisorStarted(rules=0) if log_format > 1:
                    what = "It names no version of the rules, so the log was altered."
                    return replace(result, difference=Difference(event.seq, what))
                case SupervisorStarted():
                    rules = event.rules
        if actor != "supervisor":
            misplaced = (_out_of_place(event, cancelled) for event in batch if event.seq <= until)
            result.difference = next(filter(None, misplaced), None)
        elif made := _decided(batch):
            while unread and unread[0].seq <= cause:
                evolve(state, unread.popleft())
            _judge(result, state, made, rules)
        if result.difference:
            break
        unread.extend(batch)
    return result


def _judge(result: Audit, state: State, made: list[Event], rules: int) -> None:
    again = _decided(decide(state, made[0].time))
    if rules == RULES_VERSION:
        result.difference = _compare(made, again) or _violation(state, made)
        result.decisions += not result.difference
        return
    result.difference = _violation(state, made)
    result.under_other_rules += 1
    if _names(made) != _names(again):
        result.now_otherwise.append(made[0].seq)


def _violation(state: State, made: list[Event]) -> Difference | None:
    for event in made:
        if why := violation(state, event):
            return Difference(event.seq, f"{why} No version of the rules allows that.")
    return None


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
        for name in _compared_fields(recorded, given):
            logged, ruled = (msgspec.to_builtins(getattr(e, name)) for e in (recorded, given))
            if not _same(logged, ruled):
                label = f"{recorded.type} with {name} "
                return _contrast(recorded.seq, repr(logged), repr(ruled), label)
    return None


def _compared_fields(recorded: Event, given: Event) -> Iterator[str]:
    worded = ("goal",) if isinstance(given, MissionQueued) and given.planner_task else ()
    for name in recorded.__struct_fields__:
        is_wording = name in WORDING and all(_is_text(getattr(e, name)) for e in (recorded, given))
        if not (is_wording or name in worded or name in Event.__struct_fields__):
            yield name


def _is_text(value: object) -> bool:
    return all(map(_is_text, value)) if isinstance(value, tuple) else isinstance(value, str)


def _contrast(seq: int, logged: str, ruled: str, label: str = "") -> Difference:
    """A difference between two texts, showing the part where they begin to differ."""
    alike = len(commonprefix([logged, ruled]))  # noqa: RUF071 - these are no paths
    start = 0 if alike < SHOWN_CHARS // 2 else alike - SHOWN_CHARS // 4
    label += "…" if start else ""
    has, gives = (label + text[start : start + SHOWN_CHARS] for text in (logged, ruled))
    return Difference(seq, f"The log has:    {has}\nThe rules give: {gives}\n{ALTERED}")


def _names(events: Sequence[Event]) -> str:
    return ", then ".join(map(_name, events)) or "nothing"


def _name(event: Event) -> str:
    details = (getattr(event, key, "") for key in ("mission", "outcome", "kind", "task"))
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
