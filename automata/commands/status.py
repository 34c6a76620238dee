from pathlib import Path

import click

from automata.commands.options import cwd_option, json_option
from automata.workspace import Workspace


@click.command()
@cwd_option
@json_option
def status(cwd: Path, as_json: bool) -> None:
    """Show the missions and what they cost.

    \b
    Example:
      automata status --json
    """
    state, running = Workspace.at(cwd).look()
    # Only now, so that a cold server was started as early as it could be.
    from automata.reporting import print_json, print_text, status_json, status_text

    if as_json:
        print_json(status_json(state))
    else:
        print_text(status_text(state, running=running))
