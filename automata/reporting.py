"""Results, as commands print them."""

from typing import Any

import click
import msgspec

from actors.notifier.sentences import clock_time, one_line, printable
from actors.notifier.terminal import money
from projections.exports import activity
from projections.mission import Mission
from projections.recent import recent_missions
from projections.state import State

RAISE = "the same command with {} carries on"
ADVICE = {
    "exhausted": RAISE.format("a higher --max-loops or a later --until"),
    "over_budget": RAISE.format("a higher --budget-usd"),
    "stagnated": 'give it a hint with `automata steer {id} "..."`, then run the same command',
    "blocked": "see `automata inbox`, then run the same command",
    "failed": "fix the cause, then run the same command",
}


def print_json(value: Any) -> None:
    click.echo(msgspec.json.encode(value))


def print_text(text: str) -> None:
    click.echo(printable(text))


def mission_text(state: State, mission: Mission) -> str:
    rounds = f"{mission.rounds} round{'s' * (mission.rounds != 1)}"
    lines = [f"{mission.id} {activity(state, mission)}: {rounds}, {money(mission)}"]
    if ended := mission.ended:
        lines += [ended.reason] * (ended.outcome != "passed")
        for heading, items in (("Evidence", ended.evidence), ("Gaps", ended.gaps)):
            lines += [heading, *(f"  - {item}" for item in items)] if items else []
        if (advice := ADVICE.get(ended.outcome)) and mission.queued.in_place:
            afresh = f"`automata mission cancel {mission.id}` lets the goal start afresh"
            lines.append(f"Next: {advice.format(id=mission.id)}; {afresh}.")
    elif mission.wait:
        lines.append(mission.wait.reason)
    return "\n".join(lines)


def status_text(state: State, limit: int | None = 30) -> str:
    missions, hidden = recent_missions(state, limit or len(state.missions))
    if not missions:
        return "\n".join(['No missions yet. Try: automata run --goal "..."', *chat_lines(state)])
    lines = [f"{hidden} earlier missions: see `automata mission list`"] if hidden else []
    for mission in missions:
        cost = f"{'~' if mission.estimated else ''}${mission.cost_usd:.2f}"
        doing, title = activity(state, mission), one_line(mission.title, 60)
        lines.append(f"{mission.id}  {doing:<12} {mission.rounds:>2} rounds {cost:>8}  {title}")
        why = mission.ended or mission.wait
        if why and not mission.final:
            lines.append(f"       {one_line(why.reason, 120)}")
    lines.append(f"Total ${state.cost.total_usd:.2f}")
    lines += ["Paused: `automata resume` carries on."] if state.paused else []
    lines += (
        [f"{len(state.requests)} request(s) need you: `automata inbox`"] if state.requests else []
    )
    for failure in state.health.failures[-3:]:
        lines.append(f"The {failure.actor} could not handle event {failure.about}: {failure.error}")
    return "\n".join(lines + chat_lines(state))


def chat_report(state: State) -> dict[str, Any]:
    """Only of the services that are in use."""
    return {
        service: {
            "ok": not line.troubles,
            "troubles": {part: told.trouble for part, told in line.troubles.items()},
            "outbox": len(line.outbox),
        }
        for service, line in state.chat.lines.items()
        if line.open
    }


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
