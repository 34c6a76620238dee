"""The log to read: a workspace's own, or an exported file, which needs no server."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from automata.workspace import Opened
from events.base import Event
from projections.state import State


@dataclass(frozen=True)
class Live:
    """A workspace's own log, which may still grow."""

    opened: Opened

    def events(self, after: int = 0) -> Iterator[Event]:
        return self.opened.site.log.events(after)

    def blob(self, name: str) -> bytes | None:
        path = self.opened.site.blob(name)
        return path.read_bytes() if path.is_file() else None

    def is_running(self, state: State) -> bool:
        return self.opened.is_running(state)


@dataclass(frozen=True)
class Exported:
    """A file, which is read from its start at each call."""

    path: Path

    def events(self, after: int = 0) -> Iterator[Event]:
        from automata.export.reading import read_events

        return (event for event in read_events(self.path) if event.seq > after)

    def blob(self, name: str) -> bytes | None:
        from automata.export.reading import read_blob

        return read_blob(self.path, name)

    def is_running(self, state: State) -> bool:
        """Whether anything runs in the log's workspace. A file is shown as of its last event."""
        return True


Record = Live | Exported
