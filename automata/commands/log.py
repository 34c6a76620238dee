from pathlib import Path

import click

from actors.notifier.sentences import clock_time, one_line, sentence
from automata.commands.options import cwd_option, json_option
from automata.reporting import print_text
from automata.workspace import Workspace
from events.codec import encode


@click.command()
@click.option("--follow", "-f", is_flag=True, help="Keep printing as events arrive.")
@cwd_option
@json_option
def log(cwd: Path, as_json: bool, follow: bool) -> None:
    """Print the events, one a line.

    \b
    Example:
      automata log --follow
    """
    workspace, seq = Workspace.at(cwd), 0
    if not follow and not workspace.known_id():
        return
    with workspace.open() as opened:
        while (events := opened.site.log.read(seq, wait=1 if follow else None)) or follow:
            for event in events:
                seq = event.seq
                if as_json:
                    click.echo(encode(event))
                else:
                    about = (
                        f"{getattr(event, 'mission', '')} {one_line(sentence(event) or '', 200)}"
                    )
                    print_text(
                        f"{seq:>6} {clock_time(event.time)} {event.type:<20} {about}".rstrip()
                    )
