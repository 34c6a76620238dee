"""Judging an agent's work: run the check, gather the findings, and record the result."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from msgspec.structs import asdict

from actors.checker.verification.check import Check
from actors.checker.verification.commit_hooks import with_change
from actors.checker.verification.delivery import ignored_work
from actors.checker.verification.findings import DeliveryResult, Findings
from actors.checker.verification.head import (
    doubts_about_head,
    read_head,
    require_no_reset,
    require_same_branch,
)
from actors.checker.verification.plans import mends_check, spec_of
from actors.checker.verification.problems import doubts_about
from actors.checker.verification.selected import SelectedTests
from actors.checker.verification.shell import Run
from actors.checker.verification.signs import with_signs
from actors.checker.verification.suite_runs import SuiteRuns
from actors.checker.verification.verdict import Expectations
from actors.checker.verification.work import PATHS_MAX, Work, truncate_names
from events.causes.delivery import HookKeepsChanging
from events.causes.doubts import Doubt
from events.check_results import (
    FullResult,
    JudgedResult,
    PlanResult,
    QuickResult,
    SuiteRecord,
    WorkResult,
)
from toolkit.testrunners.bytecode import forget_compiled

FORMATTINGS_MAX = 3  # Several formatters may each need a run to settle.


class ReformattedError(Exception):
    """A hook has changed the work. The worktree has that change now, and must be checked again."""


def judge(check: Check) -> WorkResult:
    """The result of a plan's check, a quick check or a full one."""
    work = check.work
    touched, changes = work.since_each(work.previous.tree, work.mission.checks.origin)
    forget_compiled(work.repository.root, touched | changes)
    expected = expectations(work)
    selected = SelectedTests(check, expected)
    suite = SuiteRuns(check, expected, selected)
    found, left = suite.findings()
    if check.request.kind == "full" and found.ended_well and not found.problems:
        found = with_signs(check, expected, found)
    doubts = _look_at_head(check, green=found.green)
    if found.green and check.request.kind == "full":
        found = found.with_delivery(_try_delivery(check, suite, found.run, left))
    elif found.problems and expected.accepts(found.run):
        # All the work may be where git does not see it.
        found = replace(found, problems=(*found.problems, *ignored_work(work, check.began)))
    return _result(check, expected, found, left, doubts, selected.record(found.runs))


def expectations(work: Work) -> Expectations:
    baseline, mission = work.results_of(work.baseline), work.mission
    allowed, as_logged = set(mission.checks.may_stay_red), work.site.log.scrub
    tolerated = (
        test
        for test in baseline.failed_names
        if mission.tolerating or (allowed and as_logged(test) in allowed)
    )
    return Expectations(
        baseline,
        baseline_green=work.baseline.exit_code == 0,
        tolerated=frozenset(tolerated),
        added=work.added_tests(),
    )


def _look_at_head(check: Check, *, green: bool) -> list[Doubt]:
    """Raises if the owner's checkout was moved to other work. Spared for red work on its branch."""
    start = check.work.baseline.head
    if not start or (not green and start.branch and check.branch == start.branch):
        return []
    now = read_head(check.work.repository)
    require_same_branch(check.work, check.branch, now)
    require_no_reset(check.work, now)
    return list(doubts_about_head(check.work, now)) if green else []


def _try_delivery(check: Check, suite: SuiteRuns, green: Run, left: str) -> DeliveryResult:
    work, mission = check.work, check.work.mission
    if mission.kind == "run":
        return DeliveryResult(doubts=ignored_work(work, check.began))
    tree, result = suite.delivery(green, left)
    if (formatted := result.hooks.formatted) and check.attempt < FORMATTINGS_MAX:
        undo = work.site.ref(mission.id, f"{check.request.step}-{check.attempt}-unformatted")
        work.repository.restore(with_change(work.repository, left, tree, formatted), undo)
        raise ReformattedError
    if formatted:
        paths = truncate_names(work.repository.top_changes(tree, formatted))
        return DeliveryResult(
            (HookKeepsChanging(paths),), runs=result.runs, left_out=result.left_out
        )
    return result


def _result(
    check: Check,
    expected: Expectations,
    found: Findings,
    left: str,
    doubts: list[Doubt],
    suite: SuiteRecord,
) -> WorkResult:
    work, delivery = check.work, found.delivery
    if found.green:
        own = doubts_about(work, check.request.line, found.run, delivery.left_out)
        doubts = [*doubts, *own, *delivery.doubts]
    changes = work.since(work.mission.checks.origin).items()
    landing = [(path, how) for path, how in changes if path not in delivery.left_out]
    judged = JudgedResult(
        **asdict(check.record(found, left)),
        green=found.green,
        otherwise_green=found.otherwise_green,
        problems=found.problems,
        doubts=tuple(doubts) if found.green else (),
        weakenings=found.weakenings,
        excused=found.excused,
        flaky=truncate_names(found.flaky),
        tolerated=truncate_names(expected.tolerated.intersection(found.run.results.failed_names)),
        old_failures=_old_failures(work, expected, found),
        added_tests=tuple(expected.added[:PATHS_MAX]),
        changes=dict(landing[:PATHS_MAX]),
        unlisted=dict(Counter(how for _, how in landing[PATHS_MAX:])),
        touched=dict(islice(work.since(work.previous.tree).items(), PATHS_MAX)),
        suite=suite,
    )
    if check.request.kind == "plan":
        return _as_plan(work, judged)
    if check.request.kind == "quick":
        return QuickResult(**asdict(judged))
    fixed = truncate_names(set(_fixed(work, found, misled=suite.misleads))) if found.green else ()
    return FullResult(
        **asdict(judged),
        delivered=delivery.tree,
        hooks=delivery.hooks.report,
        fixed=fixed,
        signs=found.signs,
    )


def _as_plan(work: Work, judged: JudgedResult) -> PlanResult:
    """Old tests that a plan changes are ruled on later, when there is code to try them on."""
    fields = asdict(judged)
    fields.update(green=not judged.problems, otherwise_green=False, weakenings=(), old_failures=())
    mends = mends_check(work, judged)
    return PlanResult(**fields, spec=spec_of(work), changed_tests=judged.weakenings, mends=mends)


def _old_failures(work: Work, expected: Expectations, found: Findings) -> tuple[str, ...]:
    """The tests that failed before the mission, once there is work and only they keep it red."""
    mission, failures = work.mission, expected.old_failures(found.run)
    is_known = found.runs and 0 < len(failures) <= PATHS_MAX
    if not is_known or found.problems or not work.is_touched():
        return ()
    needs_no_test = mission.turns.no_test or mission.settings.refactor
    shown = needs_no_test or expected.added or any(_fixed(work, found))
    return tuple(sorted(failures)) if shown else ()


def _fixed(work: Work, found: Findings, *, misled: bool = False) -> Iterator[str]:
    """Tests that failed before the work, and now neither fail nor flake."""
    unmended = {*found.run.results.failed_names, *found.flaky, *work.mission.checks.flaky}
    plan = work.mission.checks.plan
    is_doubtful = misled and plan and not plan.runs  # Its tests may have failed only alone.
    for results in work.earlier_results()[: 1 if is_doubtful else 2]:
        if not results.broke:
            yield from set(results.failed_names) - unmended
