"""One check: snapshot the tree, run the command, judge it, and say what was seen."""

import dataclasses
import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

import msgspec
from msgspec.structs import asdict, replace

from actors.checker.landing.byproducts import byproducts, deliverable
from actors.checker.verification import verdict
from actors.checker.verification.bytecode import forget_compiled
from actors.checker.verification.clean_checkout import CleanCheckouts
from actors.checker.verification.delivery import CleanCheck, Delivery, ignored_work
from actors.checker.verification.extended import run_check
from actors.checker.verification.head import (
    doubts_about_head,
    read_head,
    require_same_branch,
    store_tips,
)
from actors.checker.verification.problems import doubts_about, problems_in, spec_of
from actors.checker.verification.shell import Run, Shell
from actors.checker.verification.unusable import why_unusable
from actors.checker.verification.verdict import Expectations
from actors.checker.verification.weakenings import is_excused, weakenings_in
from actors.checker.verification.work import Work, truncate_names
from actors.runtime.site import Site
from events.check_results import (
    BaselineResult,
    FullResult,
    JudgedResult,
    PlanResult,
    QuickResult,
    TreeResult,
    WorkResult,
)
from events.checks import CheckRequested
from events.values import Head, TestCounts
from projections.mission import Mission
from toolkit.conventions.plan_paths import plan_paths
from toolkit.git.repository import Repository
from toolkit.testrunners.digest import digest
from toolkit.testrunners.fingerprint import fingerprint
from toolkit.testrunners.results import Results

PATHS_MAX = 500
CANNOT_TOLERATE = (
    "--tolerate-failing cannot work here: the baseline's failures could not all be named. "
    "Use a command that runs every test and "
    "names each failure (no -x or later steps; `cargo test --no-fail-fast`), "
    "or leave those tests out."
)


@contextmanager
def checking(
    site: Site,
    shell: Shell,
    repository: Repository,
    mission: Mission,
    request: CheckRequested,
    clean: CleanCheckouts,
    attempt: int = 0,
) -> Iterator["Check"]:
    name = f"{request.step}-{attempt}" if attempt else str(request.step)

    def keep(tree: str) -> str:
        if mission.checks.last and mission.checks.last.tree == tree:
            return mission.checks.last.checkpoint
        return repository.keep(tree, site.ref(mission.id, name))

    with repository.working.watched() as (tested, again), ThreadPoolExecutor(1) as meanwhile:
        work = Work(site, repository, mission, tested)
        head = meanwhile.submit(read_head if mission.kind == "run" else _no_head, repository)
        yield Check(work, shell, request, clean, meanwhile.submit(keep, tested), head, again)


def _no_head(_: Repository) -> Head:
    return Head()


@dataclass(frozen=True)
class Check:
    work: Work
    shell: Shell
    request: CheckRequested
    clean: CleanCheckouts
    # These two are worked out while the command runs.
    checkpoint: Future[str]  # Of the tested tree.
    head: Future[Head]
    snapshot: Callable[[], str]
    began: float = field(default_factory=time.time)

    def baseline(self, branch: str = "", onto: str = "") -> BaselineResult:
        mission = self.work.mission
        shell = dataclasses.replace(self.shell, ends_lingering=not mission.settings.test_timeout)
        run = self._run(shell)
        report = BaselineResult(
            **asdict(self._report([run], run, self.snapshot())), branch=branch, onto=onto
        )
        if (head := self.head.result()).commit:
            report = replace(
                report, head=head, tips=store_tips(self.work.site, self.work.repository)
            )
        if mission.settings.plan:
            plan = plan_paths(self.work.folder, mission.queued.goal, mission.settings.test)
            report = replace(report, spec_path=plan.spec, tests_path=plan.tests)
        owners = run.owners_part or run
        if owners.exit_code != 0 and not owners.results.failures_complete:
            error = CANNOT_TOLERATE if mission.settings.tolerate_failing else ""
            report = replace(report, unnamed_failures=True, error=error)
        if why := why_unusable(self.request, mission.settings, run, self.work.folder, shell):
            report = replace(report, error=why)
        return report

    def judge(self) -> WorkResult:
        work, request, mission = self.work, self.request, self.work.mission
        touched, changes = work.since_each(work.previous.tree, mission.checks.origin)
        forget_compiled(work.repository.root, touched | changes)
        expected = self._expectations()
        runs = self._runs(expected)
        accepted = expected.accepts(runs[-1])
        # The first of several green runs is the one that no cache answered.
        run = next(filter(expected.accepts, runs)) if accepted else runs[-1]
        left = self.snapshot()
        flaky = verdict.flaky(runs) | set(
            mission.checks.judged.flaky if mission.checks.judged and not touched else ()
        )
        problems = problems_in(work, request, run, expected, flaky)
        found = weakenings_in(work, request, run, left, accepted=accepted)
        excused = [change for change in found if is_excused(work, change)]
        weakenings = [change for change in found if not is_excused(work, change)][:PATHS_MAX]
        green = not problems and not weakenings and (accepted or request.kind == "plan")
        doubts: list[str] = []
        left_out: set[str] = set()
        delivery = Delivery()
        if mission.kind == "run":
            doubts += self._about_head(green=green)
        if green and request.kind == "full":
            if mission.kind != "run":
                left_out = byproducts(work.repository, mission, work.tested, left)
            delivery = self._delivery(run, expected, left_out)
            runs, flaky = [*runs, *delivery.runs], flaky | verdict.flaky(delivery.runs)
        elif accepted and problems:  # All the work may be where git does not see it.
            problems += ignored_work(work, self.began)
        if delivery.problems:
            green, problems, run = False, [*delivery.problems], runs[-1]
        if green:
            doubts += (*doubts_about(work, request.command, run, left_out), *delivery.doubts)
        own_changes = ((path, how) for path, how in changes.items() if path not in left_out)
        failed = set(run.results.failed_names)
        unmended = {*failed, *flaky, *mission.checks.flaky}
        judged = JudgedResult(
            **asdict(self._report(runs, run, left, findings=[*problems, *map(str, weakenings)])),
            green=green,
            problems=tuple(problems),
            weakenings=tuple(weakenings),
            excused=tuple(excused[:PATHS_MAX]),
            flaky=truncate_names(flaky),
            doubts=tuple(doubts) if green else (),
            tolerated=truncate_names(failed & expected.tolerated),
            added_tests=tuple(expected.added[:PATHS_MAX]),
            changes=dict(islice(own_changes, PATHS_MAX)),
            touched=dict(islice(touched.items(), PATHS_MAX)),
        )
        if request.kind == "plan":
            return PlanResult(**asdict(judged), spec=spec_of(work))
        if request.kind == "quick":
            return QuickResult(**asdict(judged))
        fixed = truncate_names(self._once_failing() - unmended) if green else ()
        return FullResult(**asdict(judged), delivered=delivery.tree, fixed=fixed)

    def _about_head(self, *, green: bool) -> Iterator[str]:
        """A red check is spared the second look: the next one begins with it."""
        before = self.head.result()
        now = read_head(self.work.repository) if green else before
        require_same_branch(self.work, before, now)
        return doubts_about_head(self.work, now) if green else iter(())

    def _delivery(self, run: Run, expected: Expectations, left_out: set[str]) -> Delivery:
        work, mission = self.work, self.work.mission
        if mission.kind == "run":
            return Delivery(doubts=ignored_work(work, self.began))
        tree = deliverable(work.repository, mission, work.tested, left_out)
        if tree != work.tested:
            work.repository.keep(tree, work.site.ref(mission.id, f"{self.request.step}-delivered"))
        return CleanCheck(work, self.clean, self.request, expected, run, self.began).of(tree)

    def _run(self, shell: Shell | None = None) -> Run:
        command = self.work.site.reveal(self.request.command)
        return run_check(shell or self.shell, command, self.work.folder, self.request.timeout)

    def _runs(self, expected: Expectations) -> list[Run]:
        runs, kind, touched = [self._run()], self.request.kind, self.work.is_touched()
        mission = self.work.mission
        while kind != "plan" and len(runs) <= mission.settings.flaky_reruns:
            # The run in a clean checkout that is to come confirms a green one too.
            planned = runs if mission.kind == "run" else [*runs, runs[-1]]
            confirm = kind == "full" and len(planned) <= mission.settings.flaky_reruns
            confirm = confirm and verdict.needs_confirming(planned, expected, touched=touched)
            if not confirm and not verdict.may_be_flaky(runs, expected):
                break
            runs.append(self._run())
        return runs

    def _expectations(self) -> Expectations:
        work = self.work
        baseline = work.results_of(work.baseline)
        return Expectations(
            baseline,
            baseline_green=work.baseline.exit_code == 0,
            tolerated=frozenset(baseline.failed_names if work.mission.tolerating else ()),
            added=work.added_tests(),
        )

    def _once_failing(self) -> set[str]:
        earlier = self.work.earlier_results()
        return {test for results in earlier if not results.broke for test in results.failed_names}

    def _report(
        self, runs: Sequence[Run], run: Run, left: str, findings: Sequence[str] = ()
    ) -> TreeResult:
        """What every kind of check records."""
        work, request, results, site = self.work, self.request, run.results, self.work.site
        checkpoint = self.checkpoint.result()
        if left != work.tested:
            checkpoint = work.repository.keep(
                left, site.ref(request.mission, f"{request.step}-left")
            )
        failure = "" if run.exit_code == 0 else fingerprint(run.stdout, run.stderr)
        effects = work.changes(work.tested, left)
        uncovered = work.repository.working.selection.uncovered()
        whole = f"{run.stdout}\n--- standard error ---\n{run.stderr}" if run.stderr else run.stdout
        return TreeResult(
            tested=work.tested,
            tree=left,
            checkpoint=checkpoint,
            exit_code=run.exit_code,
            seconds=round(run.seconds, 3),
            runs=len(runs),
            broke=results.broke,
            counts=counts_of(results),
            failing=truncate_names((*results.failed_names, *results.broken_names)),
            side_effects=truncate_names(path for path, how in effects.items() if how != "A"),
            uncovered=truncate_names(uncovered) if work.mission.kind == "run" else (),
            digest=digest(run.stdout, run.stderr) if run.exit_code != 0 or findings else "",
            fingerprint=hashlib.sha256(repr((failure, list(findings))).encode()).hexdigest()[:16],
            output=site.store(whole.encode()),
            results=site.store(msgspec.json.encode(replace(results, unprinted=""))),
        )


def counts_of(results: Results) -> TestCounts:
    return TestCounts(
        results.runner, results.passed, results.failed, results.skipped, results.cached
    )
