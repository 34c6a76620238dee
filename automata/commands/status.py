from pathlib import Path

import click

from automata.commands.options import cwd_option, json_option
from automata.history.record import Live
from automata.reporting import print_json, print_text, status_json, status_text
from automata.workspace import Workspace
from projections.state import State


@click.command()
@cwd_option
@json_option
def status(cwd: Path, as_json: bool) -> None:
    """Show the missions and what they cost.

    \b
    Example:
      automata status --json
    """
    workspace, state, running = Workspace.at(cwd), State(), False
    if workspace.known_id():
        with workspace.open() as opened:
            view = opened.site.view()
            state = view.sync()
            view.save_if_due()
            running = Live(opened).is_running(state)
    if as_json:
        print_json(status_json(state))
    else:
        print_text(status_text(state, running=running))
