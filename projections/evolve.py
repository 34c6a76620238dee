"""Folding events into the whole state: which handlers an event goes to, and in what order."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from msgspec import Struct

from events.base import Event, MissionEvent
from events.owner import MissionQueued
from projections import analysis, chat, cost, effectiveness, health, merge_queue, purpose
from projections.folds import (
    fleet,
    issues,
    missions,
    old_failures,
    pulls,
    quality,
    requests,
    splits,
    stops,
    workspace,
)
from projections.folds.fold import Fold
from projections.mission import Mission
from projections.state import State

Handler = Callable[[Any, Any], None]

# Each fold, with the field of the state that it keeps. An empty name is the whole state.
# Those come last, and the requests last of all, since an answer removes what the others look at.
FOLDS: tuple[tuple[str, Fold[Any]], ...] = (
    ("chat", chat.fold),
    ("cost", cost.fold),
    ("effectiveness", effectiveness.fold),
    ("health", health.fold),
    ("merge_queue", merge_queue.fold),
    ("purpose", purpose.fold),
    ("", fleet.fold),
    ("", workspace.fold),
    ("", stops.fold),
    ("", old_failures.fold),
    ("", pulls.fold),
    ("", splits.fold),
    ("", issues.fold),
    ("", quality.fold),
    ("", requests.fold),
)


class Route(Struct, frozen=True):
    """Where one type of event goes. It is worked out once, which halves the time of a replay."""

    of_a_mission: bool
    is_stale: Callable[[Mission, Any], bool] | None
    analyse: Handler | None
    record: Handler | None  # In the mission.
    shared: list[tuple[str, Handler]]


@cache
def route_of(kind: type[Event]) -> Route:
    return Route(
        issubclass(kind, MissionEvent) and kind is not MissionQueued,
        missions.staleness(kind),
        analysis.fold.handler(kind),
        missions.fold.handler(kind),
        [(part, handler) for part, fold in FOLDS if (handler := fold.handler(kind))],
    )


def evolve_all(state: State, events: Iterable[Event]) -> None:
    """An event that cannot be folded is noted, for the supervisor to report."""
    event: Any
    unpacked = state.missions.unpacked  # A plain dict is quicker.
    for event in events:
        state.seq, state.time = event.seq, event.time
        route = route_of(event.__class__)
        try:
            if route.of_a_mission:
                mission = unpacked.get(event.mission) or state.missions[event.mission]
                if route.is_stale and route.is_stale(mission, event):
                    continue
                if route.analyse and mission.id in state.analyses and not mission.being_judged:
                    route.analyse(state.analyses[mission.id], event)
                if route.record:
                    route.record(mission, event)
            for part, handler in route.shared:
                handler(getattr(state, part) if part else state, event)
        except Exception as error:  # noqa: BLE001
            state.unhandled[event.seq] = f"{event.type}: {error!r}"


def evolve(state: State, event: Event) -> None:
    evolve_all(state, (event,))


def replayed(events: Iterable[Event]) -> State:
    state = State()
    evolve_all(state, events)
    return state
