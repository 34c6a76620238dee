"""Making the supervisor's decisions again, to see that the log is what the rules give."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec.structs import replace

from actors.supervisor.decide import decide
from events.base import Event
from events.system import ActorFailed, HostLost, SupervisorStarted
from projections.state import State, evolve

NOT_DECISIONS = (SupervisorStarted, HostLost, ActorFailed)


def decisions(events: Iterable[Event]) -> Iterator[tuple[State, list[Event]]]:
    """Each recorded decision, with the state that the supervisor had when it made it."""
    state, unread = State(), deque[Event]()
    for (actor, cause), commit in groupby(events, lambda event: (event.actor, event.cause)):
        batch = list(commit)
        made = [event for event in batch if not isinstance(event, NOT_DECISIONS)]
        if actor == "supervisor" and made:
            while unread and unread[0].seq <= cause:
                evolve(state, unread.popleft())
            yield state, made
        unread.extend(batch)


def first_difference(events: Iterable[Event]) -> str | None:
    for state, made in decisions(events):
        again = [e for e in decide(state, made[0].time) if not isinstance(e, NOT_DECISIONS)]
        recorded = [replace(event, seq=0, time=0.0, actor="", cause=0) for event in made]
        if again != recorded:
            return f"Event {made[0].seq} differs.\nThe log has: {recorded}\nThe rules give: {again}"
    return None
