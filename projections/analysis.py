"""The session analysis: what a worker did, as facts, with none of its words."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from events.check_results import JudgedResult
from events.checks import CheckFinished
from events.turns import ToolCalled, ToolFinished, TurnRequested
from projections.folds.fold import Fold

READS = frozenset({"Read", "NotebookRead"})
WRITES = frozenset({"Write", "Edit", "MultiEdit", "NotebookEdit"})
COMMAND_CHARS = 100
RAN_MAX = 500
NEVER_STARTED = (None, 126, 127)


class ToolError(Struct, frozen=True):
    tool: str
    error: str
    timestamp: str


class ShellCall(Struct, frozen=True, omit_defaults=True):
    """A command as a reviewer may see it."""

    line: str
    runs_tests: bool = False
    exit_code: int | None = None
    error: str | None = None


class Analysis(Struct):
    """Dictionaries with None for values are sets that keep their order."""

    calls: dict[str, int] = {}
    open_calls: dict[str, ToolCalled] = {}
    read: dict[str, None] = {}
    written: dict[str, None] = {}
    errors: list[ToolError] = []
    tests_executed: bool = False
    commands: list[str] = []
    ran: list[tuple[str, int]] = []  # The latest whole commands, with their exit codes.
    shell: dict[str, ShellCall] = {}  # The latest, by call.
    began: float = 0.0
    ended: float = 0.0

    # Within the current turn
    succeeded: dict[str, None] = {}
    failures: dict[str, int] = {}
    repeated: str = ""
    repeats: int = 0

    @property
    def call_count(self) -> int:
        return sum(self.calls.values())

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(self.read | self.written)

    def note_time(self, time: float) -> None:
        if time > self.ended:
            self.began, self.ended = self.began or time, time


fold: Fold[Analysis] = Fold()


@fold.on
def record_turn_requested(analysis: Analysis, event: TurnRequested) -> None:
    analysis.open_calls, analysis.succeeded, analysis.failures = {}, {}, {}
    analysis.repeated, analysis.repeats = "", 0


@fold.on
def record_tool_called(analysis: Analysis, event: ToolCalled) -> None:
    analysis.note_time(event.time)
    analysis.calls[event.tool] = analysis.calls.get(event.tool, 0) + 1
    analysis.open_calls[event.call] = event
    if event.tool == "Bash":
        analysis.commands.append(event.target[:COMMAND_CHARS])
        analysis.shell[event.call] = ShellCall(_outline(event), event.runs_tests)
        if len(analysis.shell) > RAN_MAX:
            del analysis.shell[next(iter(analysis.shell))]


def _outline(call: ToolCalled) -> str:
    first, more, _ = call.target.partition("\n")  # The release's events have no outline.
    return call.outline or f"{first}{more and ' ...'}"


def _without_echoes(error: str, call: ToolCalled) -> str:
    """Without the lines that only repeat what the outline withholds."""
    lines = (line.strip() for line in error.splitlines())
    return "\n".join(line for line in lines if line not in call.target or line in _outline(call))


@fold.on
def record_tool_finished(analysis: Analysis, event: ToolFinished) -> None:
    analysis.note_time(event.time)
    call = analysis.open_calls.pop(event.call, None)
    if not call:
        return
    if asked := analysis.shell.get(event.call):
        error = event.error and _without_echoes(event.error, call)
        analysis.shell[event.call] = replace(asked, exit_code=event.exit_code, error=error)
    if event.exit_code is not None:
        analysis.read |= dict.fromkeys(call.reads)
        analysis.ran.append((call.target, event.exit_code))
        del analysis.ran[:-RAN_MAX]
    if call.runs_tests and event.exit_code not in NEVER_STARTED:
        analysis.tests_executed |= "No module named pytest" not in (event.error or "")
    if event.error is not None:
        _failed(analysis, call, event.error, event.time)
        return
    if call.target and call.tool in READS:
        analysis.read[call.target] = None
    elif call.target and call.tool in WRITES:
        analysis.written[call.target] = None
    if call.key not in analysis.succeeded:  # Something new was done, so a retry is reasonable.
        analysis.succeeded[call.key], analysis.failures = None, {}


def _failed(analysis: Analysis, call: ToolCalled, error: str, time: float) -> None:
    analysis.errors.append(ToolError(call.tool, error, timestamp(time)))
    count = analysis.failures[call.key] = analysis.failures.get(call.key, 0) + 1
    if count > analysis.repeats:
        analysis.repeats = count
        analysis.repeated = f"{call.tool} {call.target[:COMMAND_CHARS]}".strip()


@fold.on
def record_check_finished(analysis: Analysis, event: CheckFinished) -> None:
    if isinstance(event.result, JudgedResult):
        analysis.written |= dict.fromkeys(event.result.touched)


def timestamp(time: float) -> str:
    moment = datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds")
    return moment.replace("+00:00", "Z")


def topic_areas(files: Iterable[str]) -> dict[str, int]:
    def area(path: str) -> str:
        return "/".join(path.split("/")[: 3 if path.startswith("/") else 2])

    return dict(Counter(sorted(map(area, files))))


def report(analysis: Analysis) -> dict[str, Any]:
    return {
        "tool_call_count": analysis.call_count,
        "tool_distribution": analysis.calls,
        "files_read": sorted(analysis.read),
        "files_written": sorted(analysis.written),
        "files_read_not_written": sorted(analysis.read.keys() - analysis.written.keys()),
        "errors": analysis.errors,
        "error_count": len(analysis.errors),
        "tests_executed": analysis.tests_executed,
        "bash_commands": analysis.commands,
        "duration_minutes": round((analysis.ended - analysis.began) / 60, 3),
        "topic_areas": topic_areas(analysis.files),
    }
