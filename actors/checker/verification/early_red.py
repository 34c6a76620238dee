"""When a failing run of the selected tests is enough, for a plan or for a red round."""

from dataclasses import replace

from msgspec import structs

from actors.checker.verification.check import Check
from actors.checker.verification.examining import examine
from actors.checker.verification.findings import Findings
from actors.checker.verification.selected import SelectedTests, fails
from actors.checker.verification.shell import Run
from actors.checker.verification.verdict import Expectations, is_among
from actors.checker.verification.work import Work
from events.causes.problems import PlanImplements
from events.check_results import RoundResult

SKIPPED_ROUNDS_MAX = 2


def plan_by_selection(
    check: Check, expected: Expectations, selected: SelectedTests
) -> Findings | None:
    """None unless the plan's tests plainly fail. Only the whole suite can show what else is so."""
    work = check.work
    if work.mission.settings.refactor or not selected.command:
        return None
    keeps_old_tests = _keeps_old_tests(work)
    if not (keeps_old_tests or expected.baseline.names_complete):
        return None  # Later checks would have no count to compare with.
    if not fails(run := selected.run_until_sure(), expected):
        return None
    found = examine(check, expected, [run], check.snapshot(), (), whole=False)
    if not all(isinstance(problem, PlanImplements) for problem in found.problems):
        return None
    if not keeps_old_tests:
        return found
    # Where the runner names no passing test, a later count shows that these are still run.
    before, now = expected.baseline, run.results
    new = set(now.failed_names).difference(before.failed_names)
    ran = before.ran + sum(is_among(test, expected.added) for test in new)
    if now.passed and now.passed + len(new) == len(expected.added):
        ran += now.passed
    elif now.passed and not before.names_complete:
        return None  # Which of those that passed are new cannot be told.
    in_suite = structs.replace(
        now,
        passed=max(ran - now.failed, 0),
        skipped=before.skipped,
        names_complete=now.names_complete and before.names_complete,
    )
    return replace(found, in_suite=in_suite)


def _keeps_old_tests(work: Work) -> bool:
    start = work.baseline.tree
    paths = work.since(start)
    were, are = (set(work.tests_in(tree, paths)) for tree in (start, work.tested))
    return were <= are and not work.weakenings(start, work.tested)


def red_by_selection(
    check: Check, expected: Expectations, selected: SelectedTests
) -> Findings | None:
    """None if the whole suite must be heard first."""
    if not (selected.runs and selected.is_slow and fails(run := selected.runs[-1], expected)):
        return None
    if _is_disputed(check.work, selected) or _may_stay_red(check.work, expected, run):
        return None
    found = examine(check, expected, [run], check.snapshot(), selected.flaky, whole=False)
    return None if _may_end_mission(check.work, found.fingerprint) else found


def _is_disputed(work: Work, selected: SelectedTests) -> bool:
    """Whether there is reason to think that the tests fail only when they run alone."""
    skipped = selected.before.skipped_rounds
    is_unchanged = isinstance(work.previous, RoundResult) and not work.since(work.previous.tree)
    has_objected = work.mission.turns.appeal is not None
    return has_objected or skipped >= SKIPPED_ROUNDS_MAX or bool(skipped and is_unchanged)


def _may_stay_red(work: Work, expected: Expectations, run: Run) -> bool:
    """Whether only old failures are left, which may be outside the goal."""
    mission, failures = work.mission, expected.failures(run)
    is_open = mission.settings.plan and failures != set(mission.checks.in_scope)
    return is_open and bool(failures) and failures <= set(expected.baseline.failed_names)


def _may_end_mission(work: Work, fingerprint: str) -> bool:
    mission, limit = work.mission, work.mission.settings.stagnation
    if mission.turns.round >= mission.settings.max_loops or limit == 1:
        return True
    earlier = [r.fingerprint for r in mission.checks.history if r.number != mission.turns.round]
    # A failure that repeats three times, or alternates, was also that of two rounds ago.
    return bool(limit) and fingerprint in (earlier[-2:] if limit == 2 else earlier[-2:-1])
