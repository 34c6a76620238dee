"""One check under way: its snapshot of the tree, its runs of the command, and their record."""

import dataclasses
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import asdict, replace

from actors.checker.verification.clean_checkout import CleanCheckouts
from actors.checker.verification.extended import run_check
from actors.checker.verification.findings import Findings
from actors.checker.verification.head import (
    branch_in_file,
    read_head,
    store_tips,
)
from actors.checker.verification.plans import move_spec
from actors.checker.verification.shared_runs import SharedRun
from actors.checker.verification.shell import Run, Shell
from actors.checker.verification.unusable import why_unusable
from actors.checker.verification.work import Work, truncate_names
from actors.runtime.site import Site
from events.causes.delivery import CommitBlocked
from events.check_results import (
    BaselineResult,
    JudgedResult,
    TreeResult,
)
from events.checks import CheckRequested
from events.values import TestCounts
from projections.mission import Mission
from toolkit.conventions.plan_paths import plan_paths
from toolkit.git.repository import Repository
from toolkit.shell.commands import runs_tests
from toolkit.testrunners.digest import digest
from toolkit.testrunners.results import Results

CANNOT_TOLERATE = (
    "--tolerate-failing cannot work here: the baseline's failures could not all be named. "
    "Use a command that runs every test and names each failure "
    "(no -x or later steps; `cargo test --no-fail-fast`), or leave those tests out."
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
    waivers: Sequence[CommitBlocked] = (),
    preview: Callable[[JudgedResult], None] | None = None,
) -> Iterator["Check"]:
    """Begins a check, with a snapshot of the tree as it is now."""
    name = f"{request.step}-{attempt}" if attempt else str(request.step)

    def keep(tree: str) -> str:
        if mission.checks.last and mission.checks.last.tree == tree:
            return mission.checks.last.checkpoint
        return repository.keep(tree, site.ref(mission.id, name))

    if request.kind == "plan":
        move_spec(site, repository.root, mission)
    with repository.working.watched() as (tested, again), ThreadPoolExecutor(1) as meanwhile:
        work = Work(site, repository, mission, tested)
        branch = branch_in_file(repository)
        checkpoint = meanwhile.submit(keep, tested)
        yield Check(
            work, shell, request, clean, checkpoint, branch, again, attempt, waivers, preview
        )


@dataclass(frozen=True)
class Check:
    """What every kind of check of a mission's own tree does. `judging.py` adds the verdict."""

    work: Work
    shell: Shell
    request: CheckRequested
    clean: CleanCheckouts
    checkpoint: Future[str]  # Of the tested tree. It is made while the command runs.
    branch: str  # That was checked out when it began.
    snapshot: Callable[[], str]
    attempt: int = 0  # How often this step has begun again, since the tree had changed.
    waivers: Sequence[CommitBlocked] = ()
    preview: Callable[[JudgedResult], None] | None = None  # Tells that the selected tests passed.
    began: float = field(default_factory=time.time)

    def baseline(self, branch: str = "", onto: str = "") -> BaselineResult:
        mission = self.work.mission
        shell = dataclasses.replace(self.shell, ends_lingering=not mission.settings.test_timeout)
        run, shared = (self.run(shell), False) if mission.kind == "run" else self._shared(shell)
        found = Findings((run,), run, ended_well=run.exit_code == 0)
        result = BaselineResult(
            **asdict(self.record(found, self.snapshot())), branch=branch, onto=onto, shared=shared
        )
        if mission.kind == "run" and (head := read_head(self.work.repository)).commit:
            result = replace(
                result, head=head, tips=store_tips(self.work.site, self.work.repository)
            )
        if mission.settings.plan:
            line, spec_dir = mission.check_line, mission.settings.spec_dir
            plan = plan_paths(self.work.folder, mission.queued.goal, line, spec_dir)
            is_target = run.exit_code and not (
                run.results.runner or runs_tests(line) or mission.checks.proposed
            )
            result = replace(
                result, spec_path=plan.spec, tests_path=plan.tests, is_target=bool(is_target)
            )
        owners = run.owners_part or run
        if owners.exit_code != 0 and not owners.results.failures_complete:
            error = CANNOT_TOLERATE if mission.settings.tolerate_failing else ""
            result = replace(result, unnamed_failures=True, error=error)
        folder, proposed = self.work.folder, mission.checks.proposed
        if why := why_unusable(
            self.request, mission.settings, run, folder, shell, proposed=proposed
        ):
            result = replace(result, error=why)
        return result

    def _shared(self, shell: Shell) -> tuple[Run, bool]:
        """The baseline's run, and whether another check has made it."""
        work, request = self.work, self.request

        def make() -> Run:
            run = self.run(shell)
            return dataclasses.replace(run, changed_files=self.snapshot() != work.tested)

        command = work.site.reveal(request.command), request.added
        place = SharedRun(work.site, work.mission, work.repository, work.tested, command)
        return place.find_or_make(request.time, shell.wanted, make)

    def run(self, shell: Shell | None = None) -> Run:
        command = self.work.site.reveal(self.request.command)
        return run_check(
            shell or self.shell, command, self.request.added, self.work.folder, self.request.timeout
        )

    def record(self, found: Findings, left: str) -> TreeResult:
        """Keeps the tree that the command `left` and its output, and says how it ended."""
        run = found.run
        work, request, results, site = self.work, self.request, run.results, self.work.site
        checkpoint = self.checkpoint.result()
        if left != work.tested:
            checkpoint = work.repository.keep(
                left, site.ref(request.mission, f"{request.step}-left")
            )
        effects = work.changes(work.tested, left)
        uncovered = work.repository.working.selection.uncovered()
        whole = f"{run.stdout}\n--- standard error ---\n{run.stderr}" if run.stderr else run.stdout
        is_red = run.exit_code != 0 or found.problems or found.weakenings
        return TreeResult(
            tested=work.tested,
            tree=left,
            checkpoint=checkpoint,
            exit_code=run.exit_code,
            seconds=round(run.seconds, 3),
            runs=len(found.runs),
            broke=results.broke,
            counts=counts_of(results),
            failing=truncate_names((*results.failed_names, *results.broken_names)),
            side_effects=truncate_names(path for path, how in effects.items() if how != "A"),
            uncovered=truncate_names(uncovered) if work.mission.kind == "run" else (),
            digest=digest(run.stdout, run.stderr) if is_red else "",
            fingerprint=found.fingerprint,
            output=site.store(whole.encode()),
            results=site.store(
                msgspec.json.encode(replace(found.in_suite or results, unprinted=""))
            ),
        )


def counts_of(results: Results) -> TestCounts:
    return TestCounts(
        results.runner, results.passed, results.failed, results.skipped, results.cached
    )
