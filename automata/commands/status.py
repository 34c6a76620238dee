from pathlib import Path

import click

from automata.commands.options import cwd_option, json_option
from automata.reporting import chat_report, print_json, print_text, status_text
from automata.workspace import Workspace
from projections.exports import status_report


@click.command()
@cwd_option
@json_option
def status(cwd: Path, as_json: bool) -> None:
    """Show the missions and what they cost.

    \b
    Example:
      automata status --json
    """
    state = Workspace.at(cwd).state()
    if as_json:
        chat = chat_report(state)
        print_json(status_report(state) | ({"chat": chat} if chat else {}))
    else:
        print_text(status_text(state))
