"""Running only the tests that matter: the new and changed ones, and those that just failed.

Such a run can show that work is red, or that a green test is steady. It never makes a check green.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from actors.checker.verification import verdict
from actors.checker.verification.check import Check
from actors.checker.verification.extended import run_check
from actors.checker.verification.shell import Run, Shell
from actors.checker.verification.verdict import Expectations
from actors.checker.verification.work import NoFiles
from events.check_results import JudgedResult, SuiteRecord
from events.values import TestName
from toolkit.integrity.compare import added_tests
from toolkit.integrity.paths import is_test_path
from toolkit.testrunners.filters import FILTERS, Wanted
from toolkit.testrunners.selection import narrowed

SLOW_SECONDS = 2.0  # A quicker suite takes little longer than its runner does to start.
WASTED_SECONDS = 5.0  # For selected tests that take nearly as long as all of them.
CHANGED_FILES_MAX = 20
FAILURES_ALONE = 3  # In a row, beside a green suite: the test needs the others, and is no flake.
_COVERAGE_TOO_LOW = re.compile(
    r"Required test coverage|coverage threshold|Coverage for \w+ \(|coverage does not meet"
)


def fails(run: Run, expected: Expectations) -> bool:
    """Whether a selected run names a failure, or a file that does not load."""
    results = run.results
    not_built = results.broke and (results.broken_names or results.runner == "cargo test")
    return bool(run.exit_code and not run.refused and (expected.failures(run) or not_built))


def passes(run: Run, expected: Expectations) -> bool:
    return expected.accepts(run) and run.results.passed > 0


def without_coverage_floor(run: Run) -> Run:
    """A few tests never reach the coverage that is asked of them all."""
    results = run.results
    is_clean = results.passed and not (results.failed or results.broke or run.addition_failed)
    if run.exit_code and is_clean and _COVERAGE_TOO_LOW.search(run.output):
        return replace(run, exit_code=0)
    return run


def selecting(
    shell: Shell, command: str, folder: Path, tests: Iterable[TestName], ids: Iterable[str] = ()
) -> str:
    """The command for these tests alone. Empty if there is none."""
    declared = (Wanted(test.path, test.name) for test in tests)
    return narrowed(command, folder, shell.environment, declared, ids)


class SelectedTests:
    """One check's runs of them, in the mission's own tree."""

    def __init__(self, check: Check, expected: Expectations) -> None:
        self._check, self._expected, self._work = check, expected, check.work
        before = check.work.previous
        self.before = before.suite if isinstance(before, JudgedResult) else SuiteRecord()
        self.runs: list[Run] = []

    @property
    def suite_seconds(self) -> float:
        return self.before.seconds or self._work.baseline.seconds

    @property
    def is_slow(self) -> bool:
        return self.suite_seconds >= SLOW_SECONDS

    @property
    def is_possible(self) -> bool:
        """Whether the runner can select, and that has not been seen to mislead."""
        runners = self._expected.baseline.runners
        is_known = bool(runners) and runners[0] in FILTERS
        return is_known and not self.before.whole_only and self._check.request.kind != "quick"

    @property
    def is_empty(self) -> bool:
        return not (self._expected.added or self._changed or self._failing)

    @cached_property
    def command(self) -> str:
        """Empty if they cannot be selected, or would be the whole suite anyway."""
        baseline = self._expected.baseline
        if not self.is_possible or not (baseline.broke or baseline.passed > len(self._changed)):
            return ""
        return self._selecting((*self._expected.added, *self._changed), self._failing)

    @property
    def flaky(self) -> set[str]:
        return verdict.flaky([run for run in self.runs if self._is_clear(run)])

    def run_until_sure(self) -> Run:
        """The last run, after any repeats that tell an old test's flake from a regression."""
        self.runs.append(self._run(self.command))
        while self._may_repeat(self.runs) and verdict.may_be_flaky(self.runs, self._expected):
            self.runs.append(self._run(self.command))
        return self.runs[-1]

    def confirms(self, whole: Run) -> bool:
        """Repeats the tests of a green suite. False if only whole runs can show them steady."""
        expected, runs = self._expected, self.runs
        knows_targets = expected.baseline_green or expected.baseline.failures_complete
        if not (knows_targets and self._work.is_touched() and self.command):
            return False
        if runs and not passes(runs[-1], expected):
            return False
        while not self.flaky and self._wants_confirming(whole):
            runs.append(self._run(self.command))
        return bool(self.flaky) or self._covers(whole)

    def fail_again(self, whole: Run) -> bool:
        """Whether what failed in a whole run fails alone too, however often it is run."""
        failures = self._expected.failures(whole)
        if not (self.is_possible and self.is_slow and (command := self._selecting((), failures))):
            return False
        runs = [whole]
        while len(runs) == 1 or (
            self._may_repeat(runs) and verdict.may_be_flaky(runs, self._expected)
        ):
            runs.append(run := self._run(command))
            if not (fails(run, self._expected) and failures & self._expected.failures(run)):
                return False
        return True

    def record(self, whole: Collection[Run]) -> SuiteRecord:
        """What the next check needs to know, given this one's whole runs."""
        if self._check.request.kind == "quick":
            return self.before
        expected, last = self._expected, self.runs[-1] if self.runs else None
        seconds = max((run.seconds for run in whole if not run.results.broke), default=0.0)
        seconds = round(seconds, 3) or self.before.seconds
        differs = last and not passes(last, expected) and any(map(expected.accepts, whole))
        if last and whole and fails(last, expected) and not last.results.broke:
            failed = {test for run in whole for test in run.results.failed_names}
            is_complete = all(run.results.failures_complete for run in whole)
            differs = differs or (is_complete and not expected.failures(last) <= failed)
        saves_nothing = last and seconds and last.seconds > max(seconds * 0.8, WASTED_SECONDS)
        is_round = self._check.request.kind == "full"
        misleads = bool(self.before.misleads or differs or self.flaky)
        return SuiteRecord(
            seconds,
            self.before.skipped_rounds + 1 if is_round and not whole else 0,
            whole_only=bool(self.before.whole_only or misleads or saves_nothing),
            misleads=misleads,
        )

    def _wants_confirming(self, whole: Run) -> bool:
        runs, expected = self.runs, self._expected
        if runs and not passes(runs[-1], expected):
            return fails(runs[-1], expected) and len(runs) < FAILURES_ALONE
        seen = [runs[-1] if runs else whole, *runs]  # The whole run counts as one of theirs.
        return self._may_repeat(seen) and verdict.needs_confirming(seen, expected, touched=True)

    def _covers(self, whole: Run) -> bool:
        """Whether the repeats were of every test that the mission is about."""
        if not (self.runs and passes(self.runs[-1], self._expected)):
            return False
        expected, alone = self._expected, self.runs[-1].results
        if alone.names_complete and whole.results.names_complete:
            others = set(whole.results.passed_names).difference(alone.passed_names)
            return not any(map(expected.is_target, others))
        mended = set(expected.baseline.failed_names) - expected.tolerated
        return alone.passed >= len(expected.added) + len(mended)

    def _may_repeat(self, runs: Collection[Run]) -> bool:
        is_round = self._check.request.kind == "full"
        return is_round and len(runs) <= self._work.mission.settings.flaky_reruns

    def _is_clear(self, run: Run) -> bool:
        return passes(run, self._expected) or (fails(run, self._expected) and not run.results.broke)

    def _selecting(self, tests: Iterable[TestName], ids: Iterable[str]) -> str:
        command = self._work.site.reveal(self._check.request.command)
        return selecting(self._check.shell, command, self._work.folder, tests, ids)

    def _run(self, command: str) -> Run:
        check = self._check
        added, timeout = check.request.added, check.request.timeout
        run = run_check(check.shell, command, added, self._work.folder, timeout)
        return without_coverage_floor(run)

    @cached_property
    def _failing(self) -> set[str]:
        last = self._work.results_of(self._work.previous)
        return {
            *self._expected.baseline.failed_names,
            *last.failed_names,
        } - self._expected.tolerated

    @cached_property
    def _changed(self) -> list[TestName]:
        """The older tests that now demand something else."""
        work, origin = self._work, self._work.mission.checks.origin
        paths = [p for p, how in work.since(origin).items() if how == "M" and is_test_path(p)]
        if len(paths) > CHANGED_FILES_MAX:
            return []
        old, new = (added_tests(NoFiles(), work.tree(t), paths) for t in (origin, work.tested))
        was = {(test.path, test.title): test.expectations for test in old}
        return [
            TestName(test.path, test.name)
            for test in new
            if was.get((test.path, test.title), test.expectations) != test.expectations
        ]
