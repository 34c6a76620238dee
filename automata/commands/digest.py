import time
from pathlib import Path

import click

from automata.commands.options import cwd_option, json_option
from automata.history.filters import bound
from automata.reporting import print_json, print_text
from automata.workspace import Workspace
from projections.text.digest import DEFAULT_SECONDS, digest_of, digest_sections
from toolkit.errors import SetupError


@click.command()
@click.option(
    "--since",
    metavar="WHEN",
    default=f"{DEFAULT_SECONDS // 3600}h",
    show_default=True,
    help="An age such as 12h, a time such as 22:00, or a date.",
)
@cwd_option
@json_option
def digest(cwd: Path, as_json: bool, since: str) -> None:
    """Tell what needs you, what was delivered, what stopped and why, and what it cost.

    \b
    Example:
      automata digest --since 12h
    """
    now = time.time()
    start = bound(since, now)
    if start.field != "time":
        raise SetupError(f"--since {since} has no unit. Give an age such as {since.strip()}h.")
    state, running = Workspace.at(cwd).look()
    account = digest_of(state, max(start.value, 0), now=now, running=running)
    if as_json:
        print_json(account)
    else:
        print_text("\n\n".join(digest_sections(account)))
