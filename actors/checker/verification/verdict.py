"""Judging runs of the test command. Pure: the runs have been made and the trees compared."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath

from actors.checker.verification.shell import Run
from events.causes.problems import (
    NewTestsNotCollected,
    NoEvidence,
    NoNewFailure,
    NoNewTest,
    NothingChanged,
    Problem,
    RunnerSilent,
    RunProblem,
    TestsOutsideCheck,
    TestsUnsteady,
    TimedOut,
)
from events.check_results import TreeResult
from events.checks import CheckKind
from events.values import TestName
from toolkit.integrity.weakening import Weakening
from toolkit.testrunners.ids import names_test
from toolkit.testrunners.results import Results
from toolkit.testrunners.runners.known import RUNNERS

CONFIRM_SECONDS = (120.0, 15.0, 4.0)  # A green run is repeated while the runs so far took less.
WHOLE_CHECK = "the check as a whole"  # Stands for tests that are not named.
NAMES_MAX = 50
PARAMETERS = re.compile(r"\[.*\]$")


@dataclass(frozen=True)
class Expectations:
    """What is known before the command runs."""

    baseline: Results = field(default_factory=Results)
    baseline_green: bool = False
    tolerated: frozenset[str] = frozenset()
    added: Sequence[TestName] = ()

    @cached_property
    def _to_turn_green(self) -> set[str]:
        return set(self.baseline.failed_names) - self.tolerated

    def is_target(self, test: str) -> bool:
        """Whether the mission added the test, or is there to turn it green."""
        return test in self._to_turn_green or is_among(test, self.added)

    def failures(self, run: Run) -> set[str]:
        return set(run.results.failed_names) - self.tolerated

    def accepts(self, run: Run) -> bool:
        """Whether it passed, or failed for no other reason than tolerated tests."""
        results = run.results
        if run.addition_failed or run.exit_code is None:
            return False
        if run.exit_code == 0:
            return not results.no_evidence
        explained = results.failures_complete and results.passed > 0 and bool(results.failed_names)
        return (
            explained
            and not self.failures(run)
            and _namesakes(results) <= _namesakes(self.baseline)
        )

    def old_failures(self, run: Run) -> set[str]:
        """The failures that keep it red, if every one of them failed at the baseline too."""
        lenient = replace(self, tolerated=frozenset(self.baseline.failed_names))
        return self.failures(run) if lenient.accepts(run) else set()

    def regressions(self, failures: Iterable[str]) -> set[str]:
        known = set(self.baseline.passed_names)
        if self.baseline.names_complete:
            return known.intersection(failures)
        sure = self.baseline.failures_complete
        return {test for test in failures if test in known or (sure and not self.is_target(test))}


def _namesakes(results: Results) -> int:
    """Failures that share an id with another, as `tests::it_works` does in two crates."""
    return max(0, results.failed - len(results.failed_names))


def is_among(test: str, declared: Iterable[TestName]) -> bool:
    return any(names_test(test, each.path, each.name) for each in declared)


@dataclass(frozen=True)
class Reruns:
    """When the command is run again on the same tree."""

    kind: CheckKind
    limit: int
    touched: bool  # Whether the agent has changed any file.
    clean_run_follows: bool  # That run confirms a green one too.

    def wants_another(self, runs: Sequence[Run], expected: Expectations) -> bool:
        if self.kind == "plan" or len(runs) > self.limit:
            return False
        planned = [*runs, runs[-1]] if self.clean_run_follows else runs
        may_confirm = self.kind == "full" and len(planned) <= self.limit
        if may_confirm and needs_confirming(planned, expected, touched=self.touched):
            return True
        return may_be_flaky(runs, expected)


def telling_run(runs: Sequence[Run], expected: Expectations) -> Run:
    """The run to report: a red last one, or else the first green one, which no cache answered."""
    return next(filter(expected.accepts, runs)) if expected.accepts(runs[-1]) else runs[-1]


def may_be_flaky(runs: Sequence[Run], expected: Expectations) -> bool:
    """Whether another run on the same tree could tell a flake from a regression."""
    last = runs[-1]
    if last.exit_code is None or last.exit_code == 0 or expected.accepts(last):
        return False
    if not last.results.failed_names:
        return expected.baseline_green and not last.results.broke
    failures = expected.failures(last)
    regressions = expected.regressions(failures)
    return bool(regressions - flaky(runs)) or (bool(regressions) and regressions == failures)


def needs_confirming(runs: Sequence[Run], expected: Expectations, *, touched: bool) -> bool:
    """Whether a green run is to be repeated.

    A test that the mission is about is not green if it only passes now and then.
    """
    last = runs[-1]
    at_stake = bool(last.results.runner and (expected.added or not expected.baseline_green))
    allowance = CONFIRM_SECONDS[min(len(runs), len(CONFIRM_SECONDS)) - 1]
    affordable = sum(run.seconds for run in runs) < allowance
    unexplained = not touched and not expected.baseline_green
    return all(map(expected.accepts, runs)) and (
        unexplained or (touched and at_stake and affordable)
    )


def flaky(runs: Sequence[Run]) -> set[str]:
    """Tests that both failed and passed on one tree."""
    failed = {test for run in runs for test in run.results.failed_names}

    def passed_in(run: Run) -> set[str]:
        if run.results.names_complete or not run.results.failures_complete:
            return failed.intersection(run.results.passed_names)
        return failed.difference(run.results.failed_names)

    if not failed and len({run.exit_code for run in runs}) > 1:
        return {WHOLE_CHECK}
    return set().union(*map(passed_in, runs))


def unsteady_problems(flaky: Iterable[str], expected: Expectations) -> list[Problem]:
    unsteady = sorted(filter(expected.is_target, flaky))[:NAMES_MAX]
    return [TestsUnsteady(tuple(unsteady))] if unsteady else []


def evidence_problems(run: Run, expected: Expectations, timeout: float) -> list[RunProblem]:
    if run.exit_code is None:
        return [TimedOut(timeout)]
    if run.results.no_evidence:
        return [NoEvidence(run.results.no_evidence)]
    before = expected.baseline
    should_speak = any(not RUNNERS[name].quiet_when_green for name in before.runners)
    if run.exit_code == 0 and should_speak and not run.results.runner:
        return [RunnerSilent(before.runner or "")]
    return []


def is_bare_summary(before: Results, now: Results) -> bool:
    """Totals with none of the names that this command lists, as if the code had printed them."""
    steady = all(RUNNERS[name].names_steadily for name in before.runners)
    listed = before.names_complete and bool(before.passed_names)
    return steady and listed and now.passed > 0 and not now.passed_names


def idle_problem(start: TreeResult, now: Run, *, acted: bool, owner_helped: bool) -> list[Problem]:
    """What is wrong with a green run on the very tree that the work started from.

    Installing a dependency can mend a suite that did not load. A named test that turns green with
    no change has flaked, unless the owner has seen to the environment.
    """
    if start.exit_code == 0 or now.exit_code != 0:
        return [NothingChanged(was_green=True)]
    loaded = start.counts.runner and not start.broke
    if owner_helped or (acted and not loaded):
        return []
    return [NothingChanged(was_green=False)]


def uncollected(results: Results, declared: Sequence[TestName]) -> list[str]:
    """Files of which no declared test ran. By file, since a title may be built at run time."""
    if not (results.names_complete and results.failures_complete):  # It may have stopped early.
        return []
    ran = (*results.failed_names, *results.passed_names)
    files: dict[str, list[TestName]] = {}
    for test in declared:
        files.setdefault(test.path, []).append(test)
    return [path for path, tests in files.items() if not any(is_among(t, tests) for t in ran)]


def plan_problems(
    run: Run, expected: Expectations, *, wrote_tests: bool, needs_failure: bool
) -> list[Problem]:
    results, before = run.results, expected.baseline
    if missing := uncollected(results, expected.added):
        return [TestsOutsideCheck(tuple(missing))]
    if not needs_failure:
        return []
    if not wrote_tests:
        return [NoNewTest()]
    if fails_anew(run, expected):
        return []
    if results.failures_complete and before.failures_complete and results.ran <= before.ran:
        return [NewTestsNotCollected()]
    new_failures = set(results.failed_names) - set(before.failed_names)
    if run.exit_code == 0 or (results.failures_complete and not new_failures):
        return [NoNewFailure()]
    return []


def fails_anew(run: Run, expected: Expectations) -> bool:
    """Whether a test fails, or the suite does not load, that is known not to have before."""
    results, before = run.results, expected.baseline
    if not run.exit_code or not (expected.baseline_green or before.failures_complete):
        return False
    if expected.baseline_green:  # A compiler may have stopped it before any runner started.
        return True
    return results.broke or not set(results.failed_names) <= set(before.failed_names)


def gone(
    before: Results, now: Results, edited: Sequence[TestName], changed: Collection[str]
) -> list[Weakening]:
    """Tests that ran before and do not now, for no reason that the source shows.

    `edited` holds the tests that were renamed, moved or deleted in the source: whether that
    weakened anything is for the comparison of the source to say.
    """
    if not before.runner or not now.runner or not now.failures_complete:
        return []
    fewer, more_skipped = now.ran < before.ran and not before.broke, now.skipped > before.skipped
    by_count = [Weakening("", "", f"{before.ran} tests ran before and only {now.ran} do now")]
    if not (before.names_complete and now.names_complete):
        return by_count if fewer and (more_skipped or not edited) else []
    by_name = _gone_by_name(before, now, edited, changed)
    # Where two tests share an id, the one that still runs hides the other.
    return by_name or (by_count if fewer and more_skipped and not edited else [])


def _gone_by_name(
    before: Results, now: Results, edited: Sequence[TestName], changed: Collection[str]
) -> list[Weakening]:
    ran, skipped = {*now.passed_names, *now.failed_names}, set(now.skipped_names)
    families = {PARAMETERS.sub("", test) for test in ran}
    stems = {PurePosixPath(path).stem for path in changed}

    def explained(test: str) -> bool:
        if test in skipped:
            return False
        if is_among(test, edited):
            return True
        # Ids can hold random parameters, or the name of a class or module that was renamed.
        renamed = PARAMETERS.sub("", test) in families or any(stem in test for stem in stems)
        return now.ran >= before.ran and renamed

    return [
        Weakening("", test, f"ran before and is now {'skipped' if test in skipped else 'not run'}")
        for test in (*before.passed_names, *before.failed_names)
        if test not in ran and not explained(test)
    ]
