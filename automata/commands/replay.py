from itertools import takewhile
from pathlib import Path

import click

from actors.site import write_export
from actors.supervisor.audit import first_difference
from automata.commands.options import cwd_option, json_option
from automata.reporting import print_json, print_text, status_text
from automata.workspace import Workspace
from events.errors import SetupError
from projections.exports import exports, status_report
from projections.state import replayed


@click.command()
@click.option("--until", type=click.IntRange(0), metavar="SEQ", help="Stop after this event.")
@click.option(
    "--verify", is_flag=True, help="Compare with the snapshot, and decide everything again."
)
@cwd_option
@json_option
def replay(cwd: Path, as_json: bool, until: int | None, verify: bool) -> None:
    """Rebuild the projections from the first event, and write the exports again.

    \b
    Example:
      automata replay --until 40
    """
    workspace = Workspace.at(cwd)
    if not workspace.known_id():
        raise SetupError(f"Automata has not run in {workspace.root}, so there is no log.")
    with workspace.open() as opened:
        log, live = opened.site.log, opened.site.view().sync()
        last = live.seq if until is None else min(until, live.seq)
        state = replayed(takewhile(lambda event: event.seq <= last, log.events()))
        problem = (
            first_difference(takewhile(lambda e: e.seq <= last, log.events())) if verify else None
        )
    if verify and not problem and last == live.seq and state != live:
        problem = f"The snapshot in {opened.site.state_dir / 'snapshots'} differs. Delete it."
    for name, content in exports(state).items() if until is None else ():
        write_export(workspace.root, name, content)
    if as_json:
        print_json(status_report(state))
    else:
        print_text(status_text(state))
    if verify:
        click.echo(problem or f"Verified {last} events.", err=True)
    raise SystemExit(1 if problem else 0)
