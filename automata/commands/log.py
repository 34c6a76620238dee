import select
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from automata.commands.log_source import from_option, no_log, open_record
from automata.commands.options import cwd_option, json_option
from automata.history.filters import Filter, actor_names, make_filter
from automata.history.indexed_log import IndexedLog
from automata.history.record import Live, Record
from automata.reporting import print_lines
from automata.workspace import Workspace
from events.base import Event, mission_of
from events.log.codec import encode
from projections.text.describe import log_line
from projections.text.formatting import printable
from projections.text.log_json import with_words
from toolkit.errors import SetupError


@click.command()
@click.option("--mission", "-m", multiple=True, metavar="ID", help="Only this mission's.")
@click.option(
    "--type", "-t", "types", multiple=True, help="Such as tool_denied, check or '*_ended'."
)
@click.option("--actor", "-a", multiple=True, help="Only what this one wrote, such as supervisor.")
@click.option("--since", metavar="WHEN", help="An event's number, 8h, 22:00 or 2027-01-31.")
@click.option("--until", metavar="WHEN", help="The same, for the end.")
@click.option("--tail", "-n", type=click.IntRange(0, 10**9), metavar="N", help="Only the last N.")
@click.option("--follow", "-f", is_flag=True, help="Keep printing as events arrive.")
@from_option
@cwd_option
@json_option
def log(
    cwd: Path,
    as_json: bool,
    file: Path | None,
    mission: tuple[str, ...],
    types: tuple[str, ...],
    actor: tuple[str, ...],
    since: str | None,
    until: str | None,
    tail: int | None,
    follow: bool,
) -> None:
    """Print the events, one a line. A filter can be repeated, or take a list with commas.

    \b
    Example:
      automata log --since 8h --type mission_ended,request_opened
      automata log --mission M-003 --tail 20 --follow
    """
    wanted = make_filter(mission, types, actor, since, until, time.time())
    if follow and (file or until):
        raise SetupError("--follow has no end, so it goes with neither --from nor --until.")
    if not (follow or file):
        workspace = Workspace.at(cwd)
        if not workspace.known_id():
            click.echo(printable(no_log(workspace)), err=True)
            return
    with open_record(cwd, file, create=True) as record:
        sieve = EventSelector(wanted)
        chosen = sieve.choose_from(record)
        _print(chosen if tail is None else deque(chosen, tail), as_json)
        if absent := sieve.absent():
            click.echo(printable(f"The log has nothing of {', '.join(absent)}."), err=True)
        while follow and isinstance(record, Live) and _has_reader():
            _print(sieve.choose(record.opened.site.log.read(sieve.seq, wait=1)), as_json)


class EventSelector:
    """Applies a filter, and remembers how far it has read and which names it has met."""

    def __init__(self, wanted: Filter) -> None:
        self.seq, self._wanted, self._met = 0, wanted, set[str]()

    def choose_from(self, record: Record) -> Iterator[Event]:
        """A workspace's index finds a mission's events. Only the whole log tells who wrote none."""
        if isinstance(record, Live) and self._wanted.missions and not self._wanted.actors:
            log = IndexedLog.of(record)
            head = log.head()
            yield from self.choose(log.about(self._wanted.missions, head))
            self.seq = head
        else:
            yield from self.choose(record.events())

    def choose(self, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            self.seq = event.seq
            self._met |= {mission_of(event), *actor_names(event)}
            if self._wanted.admits(event):
                yield event

    def absent(self) -> list[str]:
        return sorted((self._wanted.missions | self._wanted.actors) - self._met)


def _has_reader() -> bool:
    """Whether anyone is at the other end, so that `--follow | head -1` ends with `head`."""
    output = select.poll()
    output.register(sys.stdout, select.POLLOUT)
    return not any(found & (select.POLLERR | select.POLLHUP) for _, found in output.poll(0))


def _print(events: Iterable[Event], as_json: bool) -> None:
    if as_json:
        print_lines(encode(with_words(event)) + b"\n" for event in events)
    else:
        print_lines(f"{printable(log_line(event))}\n".encode() for event in events)
