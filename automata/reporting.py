"""Results, as commands print them."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any

import click
import msgspec

from events.causes.pulls import GitHubAwaited
from projections.mission import Mission
from projections.recent import recent_missions
from projections.state import State
from projections.text.fleet_condition import holds
from projections.text.formatting import clock_time, money, one_line, printable
from projections.text.json_reports import status_report
from projections.text.outlook import activity_now, next_step
from projections.text.plurals import counted
from projections.text.pull_reports import pull_line
from projections.text.stop_causes import StopCause, stop_cause, undoing_text
from projections.text.wording import render, render_all

FAILURES_SHOWN = 3


def print_json(value: Any) -> None:
    click.echo(msgspec.json.encode(value))


def print_text(text: str) -> None:
    click.echo(printable(text))


def print_lines(lines: Iterable[bytes]) -> None:
    """Print lines as they come, for more than should be held at once. Each has its own line end."""
    sys.stdout.buffer.writelines(lines)
    sys.stdout.buffer.flush()


def mission_text(state: State, mission: Mission, *, running: bool = True) -> str:
    rounds = counted(mission.turns.rounds, "round")
    lines = [f"{mission.id} {activity_now(state, mission, running)}: {rounds}, {money(mission)}"]
    if pull := pull_line(state, mission):
        lines.append(pull)
    if undoing := undoing_text(state, mission):
        lines.append(undoing)
    if (cause := stop_cause(state, mission)) and not _is_the_reason(cause, mission):
        lines.append(f"Cause: {cause.text}")
    if ended := mission.ended:
        if ended.outcome != "passed":
            lines.append(render(ended.reason))
        for heading, items in (
            ("Evidence", render_all(ended.evidence)),
            ("Gaps", render_all(ended.gaps)),
        ):
            if items:
                lines += [heading, *(f"  - {item}" for item in items)]
    elif mission.wait:
        lines.append(render(mission.wait.reason))
    if mission.outcome != "passed" and (caveats := mission.turns.account.caveats):
        lines += ["The agent's doubts, in its words", *(f"  - {each}" for each in caveats)]
    if advice := next_step(state, mission, running):
        if mission.kind == "run":
            advice += f" `automata mission cancel {mission.id}` lets the goal start afresh."
        lines.append(advice)
    return "\n".join(lines)


def _is_the_reason(cause: StopCause, mission: Mission) -> bool:
    reason = render(mission.ended.reason) if mission.ended else ""
    return cause.text == one_line(reason, len(cause.text))


def status_text(state: State, limit: int | None = 30, *, running: bool = True) -> str:
    missions, hidden = recent_missions(state, limit or len(state.missions))
    lines = []
    if not missions:
        lines.append('No missions yet. Try: automata run --goal "..."')
    if hidden:
        lines.append(f"{counted(hidden, 'earlier mission')}: see `automata mission list`")
    for mission in missions:
        lines += status_lines(state, mission, running)
    if missions or state.cost.total_usd:  # The planner spends before there is a mission.
        lines.append(f"Total ${state.cost.total_usd:.2f}")
    return "\n".join([*lines, *_fleet_lines(state), *chat_lines(state)])


def status_lines(state: State, mission: Mission, running: bool) -> Iterator[str]:
    cost = f"{'~' if mission.spending.estimated else ''}${mission.spending.cost_usd:.2f}"
    doing, title = activity_now(state, mission, running), one_line(mission.title, 60)
    number, noun = counted(mission.turns.rounds, "round").split()
    yield f"{mission.id}  {doing:<12} {number:>2} {noun:<6} {cost:>8}  {title}"
    if doing == "interrupted":
        yield f"       {next_step(state, mission, running)}"
    elif cause := stop_cause(state, mission):
        yield f"       {one_line(cause.text, 120)}"
    elif mission.wait:
        yield f"       {one_line(render(mission.wait.reason), 120)}"
    if pull := pull_line(state, mission):
        yield f"       {one_line(pull, 600)}"
    if undoing := undoing_text(state, mission):
        is_latest = state.rollback and state.rollback.mission == mission.id and mission.turns.undos
        yield f"       {undoing}" + (
            " `automata rollback --undo` undoes that." if is_latest else ""
        )


def _fleet_lines(state: State) -> Iterator[str]:
    if state.paused:
        why = f" ({render(state.paused.reason)})" if state.paused.reason else ""
        yield f"Paused{why}: `automata resume` carries on."
    for hold in holds(state, time.time()):
        if hold.kind != "paused":
            yield f"{hold.label}: {hold.text}"
    if state.requests:
        yield f"{counted(len(state.requests), 'request')} for you: `automata inbox`"
    for lag in state.lags.values():
        yield f"Missions go on, but {lag}. Each mission's start and landing looks again."
    for told in state.pulls.troubles.values():
        yield render(GitHubAwaited(told.trouble, told.mission))
    if state.unreadable:
        seq, error = next(reversed(state.unreadable.items()))
        yield (
            f"{counted(len(state.unreadable), 'unreadable event')} in the log, so what is shown "
            f"may be incomplete. The latest is event {seq}: {one_line(error, 120)}"
        )
    failures = [each for each in state.health.failures if each.about not in state.unreadable]
    for failure in failures[-FAILURES_SHOWN:]:
        yield f"The {failure.actor} could not handle event {failure.about}: {failure.error}"


def status_json(state: State) -> dict[str, Any]:
    """The object of `status --json`.

    It has `chat` only while a service is in use, and the other extras only if there are any.
    """
    chat = {
        service: {
            "ok": not line.troubles,
            "troubles": {part: told.trouble for part, told in line.troubles.items()},
            "outbox": len(line.outbox),
        }
        for service, line in state.chat.lines.items()
        if line.open
    }
    unreadable = [{"seq": seq, "error": error} for seq, error in state.unreadable.items()]
    extras = {"chat": chat, "unreadable": unreadable, "stale_bases": list(state.lags.values())}
    return status_report(state) | {name: extra for name, extra in extras.items() if extra}


def chat_lines(state: State) -> list[str]:
    """What is wrong with each chat service that is in use."""
    lines = []
    for service, line in state.chat.lines.items():
        name = service.capitalize()
        if line.open and (told := next(iter(line.troubles.values()), None)):
            since = clock_time(told.time)
            lines.append(f"{name} is down ({told.part}, at {since}): {told.trouble}")
        if line.open and line.outbox:
            waiting = counted(len(line.outbox), "message waits", "messages wait")
            lines.append(f"{waiting} in the outbox for {name}.")
    return lines
