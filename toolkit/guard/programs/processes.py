"""Keeps an agent from ending Automata's processes or talking to its server."""

from __future__ import annotations

import os

from toolkit.guard.call import ProgramCall
from toolkit.guard.expansion import UNKNOWN, placeholder, placeholders
from toolkit.guard.rules import listed

# Stands for process ids that a search for Automata's processes would print.
_OURS = placeholder("AUTOMATA_PID")


def _selects_ours(patterns: list[str]) -> bool:
    alternatives = (each for pattern in patterns for each in pattern.lower().split("|"))
    bare = (each.translate(str.maketrans("", "", "[]^$()\\")).strip(".*") for each in alternatives)
    return any(listed("own-process", each) for each in bare)


def _searched_for_ours(call: ProgramCall) -> bool:
    """Whether the pipeline has searched for Automata's processes.

    As in `ps aux | grep automata | awk '{print $2}' | xargs kill`.
    """
    lines = (finding.command.split() for finding in call.inspection.findings)
    return _selects_ours([words[-1] for words in lines if words[:1] == ["grep"]])


def look_up(call: ProgramCall) -> str | None:
    return _OURS if _selects_ours(call.operands) else None


def kill(call: ProgramCall) -> None:
    if call.has("-0", "-l") and len(call.arguments) < 3:
        return
    if call.name == "kill":
        targets = call.arguments[1:] if call.arguments[0:1] == ["-1"] else call.arguments
        ours = {"-1", _OURS, placeholder("PPID"), str(os.getpid()), str(os.getppid())}
        hit = bool(ours & set(targets)) or (UNKNOWN in targets and _searched_for_ours(call))
    else:
        hit = _selects_ours(call.operands) or (not call.operands and call.has("-u", "-U"))
    if hit:
        call.flag("self-protection", "would end Automata's own processes")


def connect(call: ProgramCall) -> None:
    """A client whose arguments name Automata's socket, or the variable with its address."""
    places = call.inspection.places
    for argument in call.arguments:
        _, slash, rest = argument.partition("/")
        path = f"/{rest.lstrip('/')}".partition("?")[0].partition(",")[0]
        by_variable = any(name.startswith("AUTOMATA_") for name in placeholders(argument))
        if by_variable or (slash and places.is_protected(path)):
            call.flag("self-protection", "talks to Automata's own server")
