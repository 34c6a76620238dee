"""Results, as commands print them."""

from typing import Any

import click
import msgspec

from actors.notifier.sentences import clock_time, one_line, printable
from actors.notifier.terminal import money
from automata.history.lines import counted
from projections.mission import Mission
from projections.recent import recent_missions
from projections.reports import activity, status_report
from projections.state import State

ADVICE = {
    "exhausted": "{again} with a higher --max-loops or a later --until carries on",
    "over_budget": "{again} with a higher --budget-usd carries on",
    "stagnated": 'give it a hint with `automata steer {id} "..."`, then {again} carries on',
    "blocked": "see `automata inbox`, then {again} carries on",
    "failed": "fix the cause, then {again} carries on",
}


def print_json(value: Any) -> None:
    click.echo(msgspec.json.encode(value))


def print_text(text: str) -> None:
    click.echo(printable(text))


def activity_now(state: State, mission: Mission, running: bool) -> str:
    """After a crash or a stop, the log still has its missions at work."""
    cut_off = not running and mission.slot is not None and not mission.ended
    return "interrupted" if cut_off else activity(state, mission)


def next_step(state: State, mission: Mission, running: bool) -> str:
    """How to carry on with a mission that has stopped. Empty if it has not, or is over."""
    in_place = mission.queued.in_place
    again = "the same `automata run`" if in_place else f"`automata mission retry {mission.id}`"
    if mission.final or mission.queued.chore:
        return ""
    if activity_now(state, mission, running) == "interrupted":
        return f"Next: {again if in_place else '`automata start`'} carries on."
    asked = not in_place and state.requests_of(mission.id)  # Then the answer reopens it.
    if asked or not (advice := ADVICE.get(mission.outcome or "")):
        return ""
    return f"Next: {advice.format(id=mission.id, again=again)}."


def mission_text(state: State, mission: Mission, *, running: bool = True) -> str:
    rounds = counted(mission.rounds, "round")
    lines = [f"{mission.id} {activity_now(state, mission, running)}: {rounds}, {money(mission)}"]
    if ended := mission.ended:
        lines += [ended.reason] * (ended.outcome != "passed")
        for heading, items in (("Evidence", ended.evidence), ("Gaps", ended.gaps)):
            lines += [heading, *(f"  - {item}" for item in items)] if items else []
    elif mission.wait:
        lines.append(mission.wait.reason)
    if advice := next_step(state, mission, running):
        afresh = f" `automata mission cancel {mission.id}` lets the goal start afresh."
        lines.append(advice + afresh * mission.queued.in_place)
    return "\n".join(lines)


def status_text(state: State, limit: int | None = 30, *, running: bool = True) -> str:
    missions, hidden = recent_missions(state, limit or len(state.missions))
    if not missions:
        return "\n".join(['No missions yet. Try: automata run --goal "..."', *chat_lines(state)])
    lines = [f"{hidden} earlier missions: see `automata mission list`"] if hidden else []
    for mission in missions:
        cost = f"{'~' if mission.estimated else ''}${mission.cost_usd:.2f}"
        doing, title = activity_now(state, mission, running), one_line(mission.title, 60)
        rounds = f"{mission.rounds:>2} round{'s' if mission.rounds != 1 else ' '}"
        lines.append(f"{mission.id}  {doing:<12} {rounds} {cost:>8}  {title}")
        why = mission.ended or mission.wait
        if doing == "interrupted":
            lines.append(f"       {next_step(state, mission, running)}")
        elif why and not mission.final:
            lines.append(f"       {one_line(why.reason, 120)}")
    lines.append(f"Total ${state.cost.total_usd:.2f}")
    lines += ["Paused: `automata resume` carries on."] if state.paused else []
    if state.requests:
        lines.append(f"{counted(len(state.requests), 'request')} for you: `automata inbox`")
    for failure in state.health.failures[-3:]:
        lines.append(f"The {failure.actor} could not handle event {failure.about}: {failure.error}")
    return "\n".join(lines + chat_lines(state))


def status_json(state: State) -> dict[str, Any]:
    """It has `chat` only while a service is in use."""
    chat = {
        service: {
            "ok": not line.troubles,
            "troubles": {part: told.trouble for part, told in line.troubles.items()},
            "outbox": len(line.outbox),
        }
        for service, line in state.chat.lines.items()
        if line.open
    }
    return status_report(state) | ({"chat": chat} if chat else {})


def chat_lines(state: State) -> list[str]:
    lines = []
    for service, line in state.chat.lines.items():
        name = service.capitalize()
        if line.open and (told := next(iter(line.troubles.values()), None)):
            since = clock_time(told.time)
            lines.append(f"{name} is down ({told.part}, at {since}): {told.trouble}")
        if line.open and line.outbox:
            lines.append(f"{len(line.outbox)} message(s) wait in the outbox for {name}.")
    return lines
