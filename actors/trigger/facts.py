"""The record that a reviewer is given. It says what was seen, and never that nothing else was."""

from collections.abc import Iterable, Iterator

from events.check_results import JudgedResult
from projections.analysis import Analysis, ShellCall
from projections.folds.turns import SUBAGENT_TOOLS
from projections.mission import Mission
from projections.rules.roles import AGENTS
from projections.text.plurals import counted
from toolkit.shell.activity import hides_failures, includes, outline

FACTS_OF_A_KIND = 40
COMMAND_CHARS = 400
CHANGE_WORDS = {"A": "added", "M": "changed", "D": "deleted"}


def facts_of(mission: Mission, check: JudgedResult, analysis: Analysis) -> Iterator[str]:
    yield from _of_the_result(check)
    if AGENTS[mission.settings.agent].reports == "nothing" or not analysis.calls:
        yield "its tool calls were not recorded, so what it read and ran is not known"
        return
    tools = ", ".join(f"{tool} {count}" for tool, count in analysis.calls.items())
    helped = ", its subagents' included" if analysis.calls.keys() & set(SUBAGENT_TOOLS) else ""
    yield f"{counted(analysis.call_count, 'tool call')} on record{helped}: {tools}"
    yield _of_testing(mission, analysis)
    yield from _bounded(f"read all or part of {path}" for path in analysis.read)
    yield from _bounded(map(_of_command, analysis.shell.values()))
    # A subagent's error may be its own words.
    others = (each for each in analysis.errors if each.tool not in ("Bash", *SUBAGENT_TOOLS))
    yield from _bounded(dict.fromkeys(f"{e.tool} failed: {_one_line(e.error)}" for e in others))


def _of_the_result(check: JudgedResult) -> Iterator[str]:
    counts = f": {check.counts}" if check.counts.runner else ", and its tests could not be counted"
    if check.runs:
        yield f"Automata ran the check, which exited {check.exit_code}{counts}"
    else:
        yield f"Automata ran the new, changed and failing tests{counts}. The rest are still running"
    if names := [test.name for test in check.added_tests]:
        yield f"new tests include {', '.join(names[:FACTS_OF_A_KIND])}"
    yield from _bounded(f"{CHANGE_WORDS[how]} {path}" for path, how in check.changes.items())


def _of_testing(mission: Mission, analysis: Analysis) -> str:
    checks = [
        outline(line) for line in (mission.settings.test, mission.settings.quick_test) if line
    ]
    runs = sum(
        call.runs_tests or any(includes(call.line, check) for check in checks)
        for call in analysis.shell.values()
        if call.exit_code is not None
    )
    if not runs:
        return "no command was recognised as a test run, though a script may have made one"
    return f"it called the check or a test runner in {counted(runs, 'command')}"


def _of_command(call: ShellCall) -> str:
    line = call.line if len(call.line) <= COMMAND_CHARS else _ends(call.line)
    if call.error is not None:
        how = "ran" if call.exit_code is not None else "tried"
        return f"{how} `{line}`, which failed: {_one_line(call.error)}"
    if call.exit_code is None:
        return f"started `{line}`, whose result was not recorded"
    hidden = " (a failure before its last part would not show)" * hides_failures(call.line)
    return f"ran `{line}`{hidden}"


def _ends(line: str) -> str:
    return f"{line[: COMMAND_CHARS // 2]} [...] {line[-COMMAND_CHARS // 2 :]}"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _bounded(facts: Iterable[str]) -> list[str]:
    """The first and the last of them: how the work began, and how it was tried out."""
    listed, half = list(facts), FACTS_OF_A_KIND // 2
    if (rest := len(listed) - FACTS_OF_A_KIND) <= 1:
        return listed
    return [*listed[:half], f"{rest} more of that kind are left out here", *listed[-half:]]
