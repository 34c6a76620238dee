"""A fold written as one small function per event type.

State is changed in place, which makes a replay several times faster than copying it. The folds
are still pure in the sense that matters: the same events always give the same state.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from events.base import Event

S = TypeVar("S")
E = TypeVar("E", bound=Event)


class Fold(Generic[S]):
    def __init__(self, *parts: "Fold[S]") -> None:
        """It begins with the handlers of its parts."""
        self._handlers: dict[type[Event], Callable[[S, Any], None]] = {}
        for part in parts:
            for handler in part._handlers.values():
                self.on(handler)

    def on(self, handler: Callable[[S, E], None]) -> Callable[[S, E], None]:
        """Register a handler for the type of its `event` parameter."""
        kind = handler.__annotations__["event"]
        if not isinstance(kind, type) or kind in self._handlers:
            raise TypeError(f"a fold has one handler for each single type of event: {kind}")
        self._handlers[kind] = handler
        return handler

    def handler(self, kind: type[Event]) -> Callable[[S, Any], None] | None:
        return self._handlers.get(kind)

    def __call__(self, state: S, event: Event) -> None:
        if handler := self._handlers.get(type(event)):
            handler(state, event)
