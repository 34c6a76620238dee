"""Handing work to Automata, which a person's own session may do and Automata's agents may not."""

from __future__ import annotations

from collections.abc import Mapping

from toolkit.guard.call import ProgramCall

# Any other flag names a program to run, or loosens a cap, the sandbox or the integrity rules.
_DESCRIBING = ("--goal", "--title", "--criterion", "--priority", "--depends-on", "--json", "--test")
_TOOLS = ("automata_run", "automata_reset", "automata_rollback", "automata_steer")


def command(call: ProgramCall) -> None:
    if not {"mission", "add"} <= set(call.operands):
        return
    described = all(name in _DESCRIBING for name, _ in call.options)
    configured = any(name.startswith("AUTOMATA_") for name in call.scope.variables)
    plain = described and not configured and call.operands == ["mission", "add"]
    if not (call.inspection.owner_present and plain):
        call.flag("self-protection")
        return
    for check in call.values("--test"):
        call.run_script(check)


def tool(call: ProgramCall, name: str, arguments: Mapping[str, object]) -> None:
    if not (call.inspection.owner_present and name in _TOOLS):
        call.flag("self-protection")
    elif isinstance(check := arguments.get("test"), str):
        call.run_script(check)
