"""Which log a command uses: the workspace's own, or the file that `--from` names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from automata.history.record import Exported, Live, Record
from automata.workspace import Workspace
from toolkit.errors import SetupError

from_option = click.option(
    "--from",
    "file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read an exported log instead. It needs no server.",
)


@contextmanager
def open_record(cwd: Path, file: Path | None, *, create: bool = False) -> Iterator[Record]:
    """`create` begins a log where there is none, for a command that waits for what is to come."""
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
