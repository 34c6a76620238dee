"""The log in memory, indexed so that any moment and any mission is quick to reach."""

import threading
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

import msgspec

from automata.history.record import Live, Record
from events.base import Event, mission_of
from events.turns import Spent
from projections.evolve import evolve
from projections.state import State

KEYFRAMES_MAX = 32  # Each is a whole state, so a longer log spaces them further apart.
FIRST_SPACING = 500  # Events from one keyframe to the next.
DECODER = msgspec.msgpack.Decoder(State)


class Archive:
    """Reads the log when it is first asked. `until` is an event's number, or None for the head."""

    def __init__(self, record: Record) -> None:
        self._record, self._lock = record, threading.Lock()
        self._events: list[Event] = []
        self._of_mission: defaultdict[str, list[Event]] = defaultdict(list)
        self._spending: list[Spent] = []
        self._state, self._spacing = State(), FIRST_SPACING
        self._keyframes = [msgspec.msgpack.encode(self._state)]

    def head(self) -> int:
        with self._lock:
            if isinstance(self._record, Live) or not self._events:
                for event in self._record.events(after=len(self._events)):
                    self._add(event)
            return len(self._events)

    def state(self, until: int | None) -> State:
        """A copy of its own."""
        end = self._end(until)
        with self._lock:
            state = DECODER.decode(self._keyframes[end // self._spacing])
        for event in self._events[state.seq : end]:
            evolve(state, event)
        return state

    def events(self, after: int, until: int | None) -> list[Event]:
        return self._events[max(after, 0) : self._end(until)]

    def of_mission(self, name: str, until: int | None) -> Sequence[Event]:
        end, events = self._end(until), self._of_mission.get(name, [])
        return events[: bisect_right(events, end, key=lambda event: event.seq)]

    def spending(self, until: int | None) -> Sequence[Spent]:
        end = self._end(until)
        return self._spending[: bisect_right(self._spending, end, key=lambda event: event.seq)]

    def _end(self, until: int | None) -> int:
        head = self.head()
        return head if until is None else min(until, head)

    def _add(self, event: Event) -> None:
        self._events.append(event)
        self._of_mission[mission_of(event)].append(event)
        if isinstance(event, Spent):
            self._spending.append(event)
        evolve(self._state, event)
        if event.seq % self._spacing == 0:
            self._keyframes.append(msgspec.msgpack.encode(self._state))
            if len(self._keyframes) > KEYFRAMES_MAX:
                self._keyframes, self._spacing = self._keyframes[::2], self._spacing * 2
