"""One check: snapshot the tree, run the command, judge it, and say what was seen."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

import msgspec
from msgspec.structs import replace

from actors.checker.conventions.plan_paths import plan_paths
from actors.checker.conventions.starting import could_not_start
from actors.checker.judging import verdict
from actors.checker.judging.bytecode import forget_compiled
from actors.checker.judging.extended import run_check
from actors.checker.judging.problems import doubts_about, problems_in, spec_of
from actors.checker.judging.shell import Run, Shell
from actors.checker.judging.verdict import Expectations
from actors.checker.judging.weakenings import is_excused, weakenings_in
from actors.checker.judging.work import Work, some
from actors.checker.landing.byproducts import byproducts
from actors.checker.output.digest import digest
from actors.checker.output.fingerprint import fingerprint
from actors.checker.output.results import Results
from actors.git.repository import Repository
from actors.site import Site
from events.checks import CheckFinished, CheckRequested
from events.values import TestCounts
from projections.mission import Mission

PATHS_MAX = 500
PARTIAL = "the baseline's failures could not all be named"
CANNOT_TOLERATE = (
    f"--tolerate-failing cannot work here: {PARTIAL}. Use a command that runs every test and "
    "names each failure (no -x or later steps; `cargo test --no-fail-fast`), "
    "or leave those tests out."
)


@contextmanager
def checking(
    site: Site, shell: Shell, repository: Repository, mission: Mission, request: CheckRequested
) -> Iterator["Check"]:
    def keep(tree: str) -> str:
        if mission.check and mission.check.tree == tree:
            return mission.check.checkpoint
        return repository.keep(tree, site.ref(mission.id, str(request.step)))

    with repository.working.watched() as (tested, again), ThreadPoolExecutor(1) as meanwhile:
        work = Work(site, repository, mission, tested)
        yield Check(work, shell, request, meanwhile.submit(keep, tested), again)


@dataclass(frozen=True)
class Check:
    work: Work
    shell: Shell
    request: CheckRequested
    checkpoint: Future[str]  # Of the tested tree. It is made while the command runs.
    snapshot: Callable[[], str]

    def baseline(self, branch: str = "", onto: str = "") -> CheckFinished:
        run, mission = self._run(), self.work.mission
        report = replace(self._report([run], run, self.snapshot()), branch=branch, onto=onto)
        if mission.settings.plan:
            plan = plan_paths(self.work.folder, mission.queued.goal, mission.settings.test)
            report = replace(report, spec_path=plan.spec, tests_path=plan.tests)
        owners = run.owners_part or run
        if owners.exit_code != 0 and not owners.results.failures_complete:
            error = CANNOT_TOLERATE if mission.settings.tolerate_failing else ""
            report = replace(report, doubts=(PARTIAL,), error=error)
        if why := could_not_start(self.request.command, run.exit_code or 0, run.stdout, run.stderr):
            report = replace(report, error=why)
        return report

    def judge(self) -> CheckFinished:
        work, request, mission = self.work, self.request, self.work.mission
        touched, changes = work.since_each(work.previous.tree, mission.origin)
        forget_compiled(work.repository.root, touched | changes)
        expected = self._expectations()
        runs = self._runs(expected)
        accepted = expected.accepts(runs[-1])
        # The first of several green runs is the one that no cache answered.
        run = next(filter(expected.accepts, runs)) if accepted else runs[-1]
        left = self.snapshot()
        flaky = verdict.flaky(runs) | set(() if touched else work.previous.flaky)
        problems = problems_in(work, request, run, expected, flaky)
        found = weakenings_in(work, request, run, left, accepted=accepted)
        excused = [change for change in found if is_excused(work, change)]
        weakenings = [change for change in found if not is_excused(work, change)][:PATHS_MAX]
        green = not problems and not weakenings and (accepted or request.kind == "plan")
        passes = green and request.kind == "full"
        lands = passes and not mission.queued.in_place
        left_out = byproducts(work.repository, mission, work.tested, left) if lands else set()
        own_changes = ((path, how) for path, how in changes.items() if path not in left_out)
        failed = set(run.results.failed_names)
        unmended = {*failed, *flaky, *mission.flaky}
        return replace(
            self._report(runs, run, left, findings=[*problems, *map(str, weakenings)]),
            green=green,
            problems=tuple(problems),
            weakenings=tuple(weakenings),
            excused=tuple(excused[:PATHS_MAX]),
            fixed=some(self._once_failing() - unmended) if passes else (),
            flaky=some(flaky),
            doubts=tuple(doubts_about(work, request.command, run, left_out)) if green else (),
            tolerated=some(failed & expected.tolerated),
            added_tests=tuple(expected.added[:PATHS_MAX]),
            changes=dict(islice(own_changes, PATHS_MAX)),
            touched=dict(islice(touched.items(), PATHS_MAX)),
            spec=spec_of(work) if request.kind == "plan" else "",
        )

    def _run(self) -> Run:
        command = self.work.site.reveal(self.request.command)
        return run_check(self.shell, command, self.work.folder, self.request.timeout)

    def _runs(self, expected: Expectations) -> list[Run]:
        runs, kind, touched = [self._run()], self.request.kind, self.work.is_touched()
        while kind != "plan" and len(runs) <= self.work.mission.settings.flaky_reruns:
            confirm = kind == "full" and verdict.needs_confirming(runs, expected, touched=touched)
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
    ) -> CheckFinished:
        """What every kind of check records."""
        work, request, results, site = self.work, self.request, run.results, self.work.site
        checkpoint = self.checkpoint.result()
        if left != work.tested:
            checkpoint = work.repository.keep(
                left, site.ref(request.mission, f"{request.step}-left")
            )
        failure = "" if run.exit_code == 0 else fingerprint(run.stdout, run.stderr)
        effects = work.changes(work.tested, left)
        whole = f"{run.stdout}\n--- standard error ---\n{run.stderr}" if run.stderr else run.stdout
        return CheckFinished(
            request.mission,
            request.step,
            request.epoch,
            request.kind,
            tested=work.tested,
            tree=left,
            checkpoint=checkpoint,
            exit_code=run.exit_code,
            seconds=round(run.seconds, 3),
            runs=len(runs),
            broke=results.broke,
            counts=counts_of(results),
            failing=some((*results.failed_names, *results.broken_names)),
            side_effects=some(path for path, how in effects.items() if how != "A"),
            digest=digest(run.stdout, run.stderr) if run.exit_code != 0 or findings else "",
            fingerprint=hashlib.sha256(repr((failure, list(findings))).encode()).hexdigest()[:16],
            output=site.store(whole.encode()),
            results=site.store(msgspec.json.encode(replace(results, unprinted=""))),
        )


def counts_of(results: Results) -> TestCounts:
    return TestCounts(
        results.runner, results.passed, results.failed, results.skipped, results.cached
    )
