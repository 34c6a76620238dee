"""The log to read: a workspace's own, or an exported file, which needs no server."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import click

from automata.workspace import Opened, Workspace
from events.base import Event
from events.errors import SetupError

from_option = click.option(
    "--from",
    "file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read an exported log instead. It needs no server.",
)


@dataclass(frozen=True)
class Live:
    opened: Opened

    def events(self, after: int = 0) -> Iterator[Event]:
        return self.opened.site.log.events(after)

    def blob(self, name: str) -> bytes | None:
        path = self.opened.site.blob(name)
        return path.read_bytes() if path.is_file() else None


@dataclass(frozen=True)
class Exported:
    path: Path

    def events(self, after: int = 0) -> Iterator[Event]:
        from automata.transfer.reading import read_events

        return (event for event in read_events(self.path) if event.seq > after)

    def blob(self, name: str) -> bytes | None:
        from automata.transfer.reading import read_blob

        return read_blob(self.path, name)


Record = Live | Exported


@contextmanager
def open_record(cwd: Path, file: Path | None, *, create: bool = False) -> Iterator[Record]:
    """`create` is for those who wait for what is to come."""
    if file:
        yield Exported(file)
        return
    workspace = Workspace.at(cwd)
    if not create and not workspace.known_id():
        raise SetupError(f"Automata has not run in {workspace.root}, so there is no log.")
    with workspace.open() as opened:
        yield Live(opened)
