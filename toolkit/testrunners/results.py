"""Which tests ran and how they ended, and whether an exit code of 0 proves anything."""

import re
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from toolkit.testrunners.pytest_report import Report, compare_report
from toolkit.testrunners.runners.known import RUNNERS
from toolkit.testrunners.runners.tally import RunContext, Tally, TestStatus
from toolkit.testrunners.silence import commands_run, silent_runners
from toolkit.testrunners.steps import stops_early
from toolkit.testrunners.text import framed


class Results(Struct, frozen=True):
    """What the runners in one command reported, summed."""

    runner: str | None = None  # None: nothing that we can read, so the exit code is all there is.
    passed: int = 0
    failed: int = 0  # Errors included.
    skipped: int = 0  # Expected failures and to-dos included.
    passed_names: tuple[str, ...] = ()
    failed_names: tuple[str, ...] = ()
    skipped_names: tuple[str, ...] = ()
    names_complete: bool = False  # Every test that passed or failed is named.
    failures_complete: bool = False  # No crash, early stop or unnamed failure.
    broke: bool = False  # A compile, import or collection error.
    cached: bool = False
    no_evidence: str | None = None  # Why this exit code of 0 proves nothing.
    # Files, packages and hooks that failed. They are no tests, so their going is no loss.
    broken_names: tuple[str, ...] = ()
    unprinted: str = ""  # Failures' messages that the runner wrote only to a report.
    report: Report = ""  # How pytest's own report compares with what was printed.
    hollow: tuple[str, ...] = ()  # Files that, by the runner's own word, ran no test.

    @property
    def runners(self) -> list[str]:
        return self.runner.split(", ") if self.runner else []

    @property
    def ran(self) -> int:
        return self.passed + self.failed


_STARTED = "started"  # A file in the scratch folder, as old as the run.
_LOAD_ERRORS = ("ImportError", "ModuleNotFoundError", "SyntaxError")
_KILLED = 124  # From here up, exit codes mean a timeout or a signal.
# Parameters that make a test's id differ from run to run.
_UNSTEADY = re.compile(
    r"(?<=at )0x[\da-f]+|[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[\da-f]{4}-[\da-f]{12}|/tmp/tmp\w{8}"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\.\d{3,}"
)


def reporting_environment(environment: Mapping[str, str], scratch: Path) -> dict[str, str]:
    """Variables that make runners run once, as in CI, and name each test.

    Colour is turned off runner by runner, because the code under test may obey NO_COLOR too.
    """
    (scratch / _STARTED).touch()
    return {"CI": environment.get("CI") or "true"} | {
        name: value
        for runner in RUNNERS.values()
        for name, value in runner.variables(environment).items()
    }


def read_results(
    command: str, exit_code: int, stdout: str, stderr: str, scratch: Path, root: Path | None = None
) -> Results:
    """Read a finished run. Given the `root` that it ran in, read the reports and scripts there."""
    text = framed(stdout, stderr)
    commands = commands_run(command, text)
    tallies = _heard(command, text, scratch, root)
    for runner in silent_runners(commands, tallies, text):
        unloadable = exit_code != 0 and any(error in text for error in _LOAD_ERRORS)
        tallies.append(Tally(runner, finished=False, broke=unloadable))
    if not tallies:
        return Results()

    def count(outcome: TestStatus) -> int:
        return sum(tally.counts[outcome] for tally in tallies)

    def names(outcome: TestStatus) -> set[str]:
        return {_steady(name) for tally in tallies for name in tally.names[outcome]}

    failed = names("failed")
    broke = any(tally.broke for tally in tallies)
    by_pytest = any(tally.runner == "pytest" for tally in tallies)
    finished = all(tally.finished for tally in tallies)
    named = finished and all(tally.names_all("failed") and not tally.broken for tally in tallies)
    # A runner that exits 0 has not given up, whatever its tests print.
    cut_short = exit_code != 0 and (
        not failed
        or not 0 < exit_code < _KILLED
        or any(tally.partial for tally in tallies)
        or stops_early(commands, text, root)
    )
    return Results(
        runner=", ".join(tally.runner for tally in tallies),
        passed=count("passed"),
        failed=count("failed"),
        skipped=count("skipped"),
        passed_names=tuple(sorted(names("passed") - failed)),
        failed_names=tuple(sorted(failed)),
        skipped_names=tuple(sorted(names("skipped").union(*(t.hollow for t in tallies)))),
        names_complete=named
        and not broke
        and (exit_code == 0 or bool(failed))
        and all(tally.names_all("passed") and not tally.unlisted for tally in tallies),
        failures_complete=named and not broke and not cut_short,
        broke=broke,
        cached=any(tally.cached for tally in tallies),
        no_evidence=_why_no_evidence(tallies) if exit_code == 0 else None,
        broken_names=tuple(sorted({name for tally in tallies for name in tally.broken})),
        unprinted="\n".join(message for tally in tallies for message in tally.unprinted[:200]),
        report=compare_report(scratch, count("failed")) if by_pytest else "",
        hollow=tuple(sorted({file for tally in tallies for file in tally.hollow})),
    )


def _heard(command: str, text: str, scratch: Path, root: Path | None) -> list[Tally]:
    started = scratch / _STARTED
    prepared = RunContext(command, root, started.stat().st_mtime) if started.exists() else None
    tallies = []
    for runner in RUNNERS.values():
        tally = runner.read(text)
        tallies.append(runner.amend(tally, prepared) if prepared else tally)
    return [tally for tally in tallies if tally]


def _steady(name: str) -> str:
    suspect = "-" in name or "0x" in name or "/tmp/" in name  # Far quicker than the pattern.
    return _UNSTEADY.sub("*", name) if suspect else name


def _why_no_evidence(tallies: list[Tally]) -> str | None:
    for tally in tallies:
        if tally.counts["failed"] or tally.broke:
            return f"The command exited 0, but {tally.runner} reported failures."
        if not tally.finished:
            return (
                f"The command exited 0, but {tally.runner} never reported the end of its run: "
                "something ended the process on import or in the middle of the tests."
            )
    if any(tally.counts["passed"] or tally.unlisted for tally in tallies):
        return None
    if any(tally.counts["skipped"] for tally in tallies):
        return "The command exited 0, but every test was skipped."
    if hollow := next((file for tally in tallies for file in tally.hollow), None):
        return f"The command exited 0, but {hollow} has no tests or exited before they ran."
    return "The command exited 0, but no tests ran."
