"""Whether a command that was proposed for a project with no check yet can serve as its check."""

from collections.abc import Mapping
from pathlib import Path

from toolkit.conventions.startability import what_machine_lacks, why_command_cannot_start
from toolkit.shell.commands import Invocation, invocations_in
from toolkit.shell.splitter import split_commands

# Their exit code says nothing about a project's code.
_INDIFFERENT = frozenset(
    "true : echo printf exit pwd ls cat tee head tail sleep cd date touch mkdir set export".split()  # noqa: SIM905
)
_RUNS_NO_FILE = frozenset({"--version", "-V", "--help", "-h", "--eval", "--collect-only"})


def why_no_check(command: str, root: Path, environment: Mapping[str, str]) -> str | None:
    """Found without running it. It may need files that the first mission is to write."""
    if invalid := why_command_cannot_start(command, root, environment):
        return invalid
    if not can_fail(command):
        return "it cannot fail, whatever the code does. It must exit with its test runner's code"
    return what_machine_lacks(command, root, environment)


def can_fail(command: str) -> bool:
    """Whether a program that tries the project's code can decide the command's exit code."""
    deciding: list[str] = []
    before = ""
    for each in split_commands(command):
        if not each.words:
            before = before if each.separator in "()" else each.separator
            continue
        is_rethrow = before == "||" and each.words in (["exit", "1"], ["false"])
        if before == "|":
            deciding = deciding[:-1]
        elif before != "&&" and not is_rethrow:
            deciding = []
        deciding.append("" if each.separator == "&" else each.source)
        before = each.separator
    return any(_tries_code(call) for source in deciding for call in invocations_in(source)[-1:])


def _tries_code(call: Invocation) -> bool:
    is_inline = call.program == "node" and "-e" in call.arguments
    idle = call.program in (*_INDIFFERENT, "false") or _RUNS_NO_FILE.intersection(call.arguments)
    return not (idle or is_inline)
