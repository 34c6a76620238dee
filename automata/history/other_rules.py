"""`replay --set`: reading the other rules, and telling what they would have done."""

import difflib
from collections.abc import Iterable
from typing import Any

from automata.config.settings import parse_setting
from automata.history.what_if import RULES, DecisionChange, WhatIf
from projections.rules.settings import ACCEPTED
from projections.text.plurals import counted
from toolkit.errors import SetupError


def parse_rules(assignments: Iterable[str]) -> dict[str, Any]:
    rules = {}
    for assignment in assignments:
        given, equals, value = assignment.partition("=")
        name = given.strip().lower().replace("-", "_")
        if not equals:
            raise SetupError(f"--set takes NAME=VALUE, such as stagnation=2, not {assignment!r}.")
        if name not in RULES:
            raise SetupError(f"{_why_not(name)} --set takes {', '.join(RULES)}.")
        rules[name] = parse_setting(name, value, f"--set {name}")
    return rules


def _why_not(name: str) -> str:
    if name in ACCEPTED:
        return f"A record cannot be put through another {name}."
    close = difflib.get_close_matches(name, RULES, 1)
    return f"There is no setting called {name}." + (f" Did you mean {close[0]}?" if close else "")


def what_if_text(result: WhatIf) -> str:
    rules = ", ".join(f"{name}={str(value).lower()}" for name, value in result.settings.items())
    lines = [f"With {rules}, over {counted(result.missions, 'mission')}:"]
    for heading, changes in (
        ("Would have stopped earlier", result.stopped_earlier),
        ("Cannot know", result.unknown),
    ):
        if changes:
            lines += ["", heading, *map(_change_text, changes)]
    if not result.stopped_earlier and not result.unknown:
        return f"{lines[0]} nothing would have changed."
    total = (
        f"Saved ${result.saved_usd:.2f} of ${result.recorded_usd:.2f}, "
        f"and lost {counted(result.passes_lost, 'pass', 'passes')}."
    )
    if result.unknown:
        total += f" That leaves out {counted(len(result.unknown), 'mission')} that would go on."
    return "\n".join([*lines, "", total])


def _change_text(change: DecisionChange) -> str:
    instead = change.instead
    was = _course(change.recorded or "open", change.recorded_rounds, change.recorded_usd)
    why = f"         From event {instead.seq}: {instead.reason}."
    if not instead.outcome:
        return f"  {change.mission}  {was}\n{why}"
    notes = [f"saves ${change.saved_usd:.2f}"]
    if change.pass_lost:
        notes.append("loses a pass")
    if change.defect_missed:
        notes.append("misses a defect")
    would = _course(instead.outcome, instead.rounds, instead.cost_usd)
    return f"  {change.mission}  {would} instead of {was}: {', '.join(notes)}\n{why}"


def _course(outcome: str, rounds: int, usd: float) -> str:
    return f"{outcome.replace('_', ' ')} ({counted(rounds, 'round')}, ${usd:.2f})"
