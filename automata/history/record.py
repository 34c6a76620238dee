"""The log to read: a workspace's own, or an exported file, which needs no server."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from automata.workspace import Opened, Workspace
from events.base import Event
from events.errors import SetupError

if TYPE_CHECKING:
    from projections.state import State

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

    def is_running(self, state: "State") -> bool:
        return self.opened.is_running(state)


@dataclass(frozen=True)
class Exported:
    path: Path

    def events(self, after: int = 0) -> Iterator[Event]:
        from automata.transfer.reading import read_events

        return (event for event in read_events(self.path) if event.seq > after)

    def blob(self, name: str) -> bytes | None:
        from automata.transfer.reading import read_blob

        return read_blob(self.path, name)

    def is_running(self, state: "State") -> bool:
        """A file is shown as of its last event."""
        return True


Record = Live | Exported


@contextmanager
def open_record(cwd: Path, file: Path | None, *, create: bool = False) -> Iterator[Record]:
    """`create` is for those who wait for what is to come."""
    if file:
        yield Exported(file)
        return
    with (Workspace.at(cwd) if create else used_workspace(cwd)).open() as opened:
        yield Live(opened)


def used_workspace(cwd: Path) -> Workspace:
    """For commands that need a log, and must not begin one in the wrong folder."""
    workspace = Workspace.at(cwd)
    if not workspace.known_id():
        raise SetupError(no_log(workspace))
    return workspace


def no_log(workspace: Workspace) -> str:
    return (
        f"Automata has not run in {workspace.root}, so there is no log. "
        "Go to your project's folder, or give it with --cwd."
    )


def if_idle(opened: Opened) -> str:
    """What to add when the owner's word will not be acted on yet."""
    if Live(opened).is_running(opened.site.view().sync()):
        return ""
    return (
        f" Nothing is running in {opened.site.root}: "
        "it takes effect with the next `automata run` or `automata start` there."
    )
