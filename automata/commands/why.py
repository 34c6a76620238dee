import re
from pathlib import Path
from typing import NamedTuple

import click

from actors.runtime.owner import find_mission, mission_id
from automata.commands.log_source import from_option, open_record
from automata.commands.options import cwd_option, json_option
from automata.history.causes import chain
from automata.history.indexed_log import IndexedLog
from automata.history.record import Record
from automata.reporting import print_json, print_text
from events.base import Event, mission_of
from events.owner import RequestOpened
from events.turns import Spent
from projections.text.formatting import date_and_time, paragraphs
from projections.text.outlook import activity_now, blockers, next_step
from projections.text.plurals import counted
from toolkit.errors import SetupError


class ChainEnd(NamedTuple):
    event: Event  # Where the chain of causes ends.
    summary: str
    waiting: list[str]


@click.command()
@click.argument("name", metavar="MISSION|REQUEST|SEQ")
@from_option
@cwd_option
@json_option
def why(cwd: Path, as_json: bool, file: Path | None, name: str) -> None:
    """Tell the chain of causes behind a mission's state, a request, or an event's number.

    \b
    Example:
      automata why M-003
      automata why 412
    """
    with open_record(cwd, file) as record:
        log = IndexedLog.of(record)
        if re.fullmatch(r"[0-9]{1,15}", name):
            subject = _event_subject(log, int(name))
        elif mission_id(name).startswith("R-"):
            subject = _request_subject(log, mission_id(name))
        else:
            subject = _mission_subject(log, name, record)
        links = chain(log, subject.event)
    if as_json:
        print_json({"summary": subject.summary, "chain": links, "waiting": subject.waiting})
        return
    lines = [f"{link.seq:>6}  {date_and_time(link.time)}  {link.text}" for link in links]
    parts = (subject.summary, "\n".join(lines), "\n".join(subject.waiting))
    print_text(paragraphs(*parts))


def _event_subject(log: IndexedLog, seq: int) -> ChainEnd:
    if not (event := log.event(seq)):
        raise SetupError(f"There is no event {seq}. Give a number from 1 to {log.head()}.")
    of = f" of {mission_of(event)}" if mission_of(event) else ""
    return ChainEnd(event, f"Event {seq} is {event.type}{of}, written by {event.actor}.", [])


def _request_subject(log: IndexedLog, name: str) -> ChainEnd:
    for event in log.about([name], log.head()):
        if isinstance(event, RequestOpened) and event.request == name:
            return _event_subject(log, event.seq)
    raise SetupError(f"There is no request {name}. `automata log --type request` lists them.")


def _mission_subject(log: IndexedLog, name: str, record: Record) -> ChainEnd:
    with log.present() as state:
        mission, running = find_mission(state, name), record.is_running(state)
    own = reversed([*log.about([mission.id], state.seq)])
    latest = mission.ended or next(event for event in own if not isinstance(event, Spent))
    doing = activity_now(state, mission, running).replace("_", " ")
    cost = f"{'about ' if mission.spending.estimated else ''}${mission.spending.cost_usd:.2f}"
    summary = f"{mission.id}: {doing}, after {counted(mission.turns.rounds, 'round')} and {cost}."
    waiting = [*blockers(state, mission, running), next_step(state, mission, running)]
    return ChainEnd(latest, summary, list(filter(None, waiting)))
