import re
from pathlib import Path

import click

from actors.owner import find_mission, mission_id
from automata.commands.options import cwd_option, json_option
from automata.history.causes import chain, hindrances
from automata.history.lines import counted, date_and_time, mission_of
from automata.history.record import from_option, open_record
from automata.reporting import activity_now, next_step, print_json, print_text
from events.errors import SetupError
from events.owner import RequestOpened
from events.turns import Spent
from projections.evolution import replayed


@click.command()
@click.argument("subject", metavar="MISSION|REQUEST|SEQ")
@from_option
@cwd_option
@json_option
def why(cwd: Path, as_json: bool, file: Path | None, subject: str) -> None:
    """Tell the chain of causes behind a mission's state, a request, or an event's number.

    \b
    Example:
      automata why M-003
      automata why 412
    """
    with open_record(cwd, file) as record:
        events = list(record.events())
        state = replayed(events)
        running = record.is_running(state)
    asked = {event.request: event for event in events if isinstance(event, RequestOpened)}
    if request := asked.get(mission_id(subject)):
        subject = str(request.seq)
    if re.fullmatch(r"[0-9]{1,15}", subject):
        if not 1 <= int(subject) <= len(events):
            raise SetupError(f"There is no event {subject}. The log has {len(events):,}.")
        target, waiting = events[int(subject) - 1], []
        of = f" of {mission_of(target)}" * bool(mission_of(target))
        summary = f"Event {target.seq} is {target.type}{of}, written by {target.actor}."
    else:
        mission = find_mission(state, subject)
        own = (event for event in reversed(events) if mission_of(event) == mission.id)
        target = mission.ended or next(event for event in own if not isinstance(event, Spent))
        waiting = list(hindrances(state, mission, running))
        waiting += filter(None, [next_step(state, mission, running)])
        doing = activity_now(state, mission, running).replace("_", " ")
        summary = f"{mission.id}: {doing}, after {counted(mission.rounds, 'round')}"
        summary += f" and {'about ' * mission.estimated}${mission.cost_usd:.2f}."
    links = chain(events, target)
    if as_json:
        print_json({"summary": summary, "chain": links, "waiting": waiting})
        return
    lines = [f"{link.seq:>6}  {date_and_time(link.time)}  {link.text}" for link in links]
    print_text("\n\n".join(filter(None, (summary, "\n".join(lines), "\n".join(waiting)))))
