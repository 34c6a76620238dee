"""Reasons for red that neither the exit code nor a weakened test gives, and doubts about green."""

import re
from collections.abc import Collection, Iterator

from actors.checker.verification import verdict
from actors.checker.verification.plans import problems_of_plan
from actors.checker.verification.shell import Run
from actors.checker.verification.verdict import Expectations
from actors.checker.verification.work import Work, truncate_names
from events.causes.doubts import (
    ByproductsLeftOut,
    CheckScriptChanged,
    DataChanged,
    Doubt,
    LaterStepsSkipped,
)
from events.causes.problems import (
    BareSummary,
    ConflictsLeft,
    EncryptionLost,
    OwnersRulesChanged,
    PlannedTestsNotRun,
    Problem,
    ReportDisagrees,
    TestFilesExited,
)
from events.checks import CheckRequested
from projections.rules.plans import is_plan_work
from projections.rules.splits import is_done_in_parts
from toolkit.integrity.blind_spots import scripts_run_by
from toolkit.integrity.paths import is_configuration, is_script, is_test_path
from toolkit.shell.commands import runners_in
from toolkit.testrunners.ids import same_file

DATA = (".json", ".jsonl", ".csv", ".tsv", ".yaml", ".yml", ".xml")
PATHS_SHOWN = 5
OWNERS_RULES = re.compile(r"(?:^|/)\.automata/(?:config|policy)\.toml$")
CONFLICT_MARKER = re.compile(rb"^(?:<{7}|>{7}) ", re.MULTILINE)


def problems_in(
    work: Work,
    request: CheckRequested,
    run: Run,
    expected: Expectations,
    flaky: set[str],
    *,
    whole: bool = True,
) -> list[Problem]:
    if request.kind == "plan":
        return problems_of_plan(work, run, expected)
    if request.kind == "quick":
        return [*verdict.evidence_problems(run, Expectations(), request.timeout)]
    problems: list[Problem] = [*verdict.evidence_problems(run, expected, request.timeout)]
    problems += verdict.unsteady_problems(flaky, expected)
    if work.mission.kind != "run":
        problems += _against_landing(work)
    is_green = whole and not problems and expected.accepts(run)
    return _of_green(work, run, expected) if is_green else problems


def _against_landing(work: Work) -> Iterator[Problem]:
    mission, files = work.mission, work.tree(work.tested)
    if marked := [
        p for p in mission.delivery.conflicts if CONFLICT_MARKER.search(files.read(p) or b"")
    ]:
        yield ConflictsLeft(tuple(marked))
    if rules := truncate_names(filter(OWNERS_RULES.search, work.since(mission.checks.origin))):
        yield OwnersRulesChanged(rules)
    changes, before = work.since(mission.checks.origin), work.tree(mission.checks.origin)
    if any(path.endswith(".gitattributes") for path in changes):
        secret = (path for path, how in changes.items() if how == "M" and before.is_encrypted(path))
        if exposed := truncate_names(path for path in secret if not files.is_encrypted(path)):
            yield EncryptionLost(exposed)


def _of_green(work: Work, run: Run, expected: Expectations) -> list[Problem]:
    mission = work.mission
    own = [test for test in mission.checks.own_tests if test in expected.added]
    if missing := verdict.uncollected(run.results, own):
        return [PlannedTestsNotRun(tuple(missing))]
    bare = any(verdict.is_bare_summary(before, run.results) for before in work.earlier_results())
    if bare and not _may_report_otherwise(work):
        return [BareSummary(run.results.passed)]
    if forged := list(_against_the_runner(work, run)):
        return forged
    if is_done_in_parts(mission):
        return []
    unworked = work.baseline.tree if is_plan_work(mission) else mission.checks.base
    # A revision may need only an answer, or only the merge.
    if mission.delivery.delivered or (work.is_touched() and work.tested != unworked):
        return []
    start = mission.checks.plan or work.baseline
    return verdict.idle_problem(
        start, run, acted=mission.turns.acted, owner_helped=mission.messages.helped
    )


def _against_the_runner(work: Work, run: Run) -> Iterator[Problem]:
    """Where the output says more than the runner itself does.

    A report is due only if this command gave one before, since a wrapper may drop the request.
    """
    now, earlier = run.results, work.earlier_results()
    if now.report in ("missing", "differs") and any(each.report == "agrees" for each in earlier):
        is_direct = runners_in(work.mission.check_line) == {"pytest"}
        if is_direct or not _may_report_otherwise(work):
            yield ReportDisagrees(missing=now.report == "missing")
    if hollow := set(now.hollow).difference(earlier[0].skipped_names):
        paths = work.tree(work.tested).paths()
        files = [path for path in paths if any(same_file(each, path) for each in hollow)]
        if exited := {test.path for test in work.tests_in(work.tested, files)}:
            yield TestFilesExited(truncate_names(exited))


def _may_report_otherwise(work: Work) -> bool:
    return any(is_configuration(path) or is_script(path) for path in work.since(work.baseline.tree))


def doubts_about(work: Work, command: str, run: Run, left_out: Collection[str]) -> Iterator[Doubt]:
    changes = work.since(work.mission.checks.origin)
    for path in scripts_run_by(command, work.mission.queued.folder):
        if path in changes and not is_test_path(path):
            yield CheckScriptChanged(path)
    if data := truncate_names(
        path for path, how in changes.items() if how == "M" and path.endswith(DATA)
    ):
        yield DataChanged(data[:PATHS_SHOWN])
    if left_out:
        shown = sorted(left_out, key=lambda path: (path.count("/"), path))[:PATHS_SHOWN]
        yield ByproductsLeftOut(tuple(shown), more=len(left_out) > PATHS_SHOWN)
    if run.exit_code != 0:
        yield LaterStepsSkipped(run.exit_code)
