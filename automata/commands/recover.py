from pathlib import Path

import click

from automata.commands.log_source import used_workspace
from automata.commands.options import cwd_option
from automata.operations.recover import recovering
from events.log.errors import LogLostError


@click.command()
@cwd_option
def recover(cwd: Path) -> None:
    """Go on with what is left of a log that is refused as short or damaged.

    The server's files are copied first, every checkpoint is kept, and no mission's id is given out
    again. If you have an export, use `automata import` instead.

    \b
    Example:
      automata recover
    """
    workspace, notes = used_workspace(cwd), list[str]()
    try:
        with workspace.open():
            notes.append("The log is whole, so nothing was changed.")
    except LogLostError:
        with recovering(workspace, notes):
            pass
    click.echo("\n".join(notes) or "The log is whole again.")
