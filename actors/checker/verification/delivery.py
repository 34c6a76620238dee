"""Whether green work holds where it is going: as a commit, with nothing beside it."""

import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from msgspec import structs

from actors.checker.preparation import PrepareError
from actors.checker.verification import verdict
from actors.checker.verification.clean_checkout import CleanCheckouts
from actors.checker.verification.commit_hooks import CommitHooks
from actors.checker.verification.findings import DeliveryResult
from actors.checker.verification.links import outside_references
from actors.checker.verification.shell import Run
from actors.checker.verification.verdict import Expectations
from actors.checker.verification.work import Work, truncate_names
from events.causes.delivery import CommitBlocked
from events.causes.doubts import Doubt, IgnoredFilesKept
from events.causes.problems import (
    DroppedFiles,
    FileGroup,
    InstallFailed,
    InstallProblem,
    Problem,
    RedInCleanCheckout,
    RunFailed,
    Shortfall,
    SubmoduleEdited,
    TestsNotRun,
    Unprepared,
    WorkIgnored,
    WouldNotLand,
)
from events.checks import CheckRequested
from toolkit.git.dropped import Dropped, Search
from toolkit.git.repository import Repository

FILES_NAMED, FOLDERS_NAMED = 3, 10


def ignored_work(work: Work, began: float) -> tuple[WorkIgnored, ...]:
    """What was written by hand before the check `began`, where no snapshot sees it."""
    dropped = Search(work.repository, work.tested, work.mission.checks.began).by_hand(began)
    return (WorkIgnored(_summarized(dropped)),) if dropped else ()


@dataclass(frozen=True)
class CleanCheck:
    """The check once more, in a prepared checkout of the commit that would land."""

    work: Work
    checkouts: CleanCheckouts
    request: CheckRequested
    expected: Expectations
    green: Run | None  # In the worktree, if the whole check ran there.
    began: float
    waivers: Sequence[CommitBlocked] = ()

    def once(self, tree: str) -> DeliveryResult:
        if problems := outside_references(self.work, tree):
            return DeliveryResult(tuple(problems))
        return self._attempt(tree)

    def of(self, tree: str, first: DeliveryResult | None = None) -> DeliveryResult:
        """`first` is an attempt at this tree from before the check ran in the worktree."""
        if problems := outside_references(self.work, tree):
            return DeliveryResult(tuple(problems))
        if not first or (not first.problems and self._shortfall(first.runs[0])):
            first = self._attempt(tree)
        if not first.problems or not self._may_be_chance(first):
            return first
        # In a new checkout: the last one may hold what its own failed run has built.
        second = self._attempt(tree)
        runs = first.runs + second.runs
        if unsteady := verdict.unsteady_problems(verdict.flaky(runs), self.expected):
            return DeliveryResult(tuple(unsteady), runs=runs)
        return replace(second, runs=runs)

    def _may_be_chance(self, failed: DeliveryResult) -> bool:
        """Whether a second attempt might pass.

        An install may have met a bad network, and an old test may be flaky.
        """
        reruns = self.work.mission.settings.flaky_reruns
        return bool(reruns) and (
            not failed.runs or verdict.may_be_flaky(failed.runs, self.expected)
        )

    def _attempt(self, tree: str) -> DeliveryResult:
        work, runs = self.work, []
        search = Search(work.repository, tree, work.mission.checks.began)
        with self.checkouts.of(tree) as checkout:
            try:
                runs.append(self._run(checkout))
                shortfall = self._shortfall(runs[0])
            except PrepareError as error:
                shortfall = Unprepared(self._failure_in_worktree(error.failure, checkout))
            if shortfall:
                changed = work.repository.top_changes(work.mission.delivery.onto, tree)
                lacking = search.differing_from(checkout.root, changed)
                problem = RedInCleanCheckout(shortfall, _summarized(lacking) if lacking else None)
                return DeliveryResult((problem,), runs=tuple(runs))
            dropped = search.by_hand(self.began, checkout.root)
            if refused := self._refused(dropped):
                return DeliveryResult((refused,), runs=tuple(runs))
            shell = self.checkouts.shell_in(checkout.root)
            hooks = CommitHooks(work, checkout, shell, self.waivers).on(tree)
        if hooks.refusal:
            return DeliveryResult((hooks.refusal,), runs=tuple(runs))
        doubts = self._set_aside(dropped)
        return DeliveryResult(doubts=doubts, runs=tuple(runs), tree=tree, hooks=hooks)

    def _run(self, checkout: Repository) -> Run:
        command = self.work.site.reveal(self.request.command)
        run = self.checkouts.run(checkout, command, self.request.added, self.request.timeout)
        stdout, stderr = (self._as_in_worktree(text, checkout) for text in (run.stdout, run.stderr))
        return replace(run, stdout=stdout, stderr=stderr)

    def _as_in_worktree(self, text: str, checkout: Repository) -> str:
        """The text with the worktree's paths, since the agent can look at only its own tree."""
        return text.replace(str(checkout.root), str(self.work.repository.root))

    def _failure_in_worktree(self, failure: InstallProblem, checkout: Repository) -> InstallProblem:
        if not isinstance(failure, InstallFailed):
            return failure
        return structs.replace(failure, detail=self._as_in_worktree(failure.detail, checkout))

    def _shortfall(self, run: Run) -> Shortfall | None:
        if problems := verdict.evidence_problems(run, self.expected, self.request.timeout):
            return problems[0]
        if not self.expected.accepts(run):
            return RunFailed()
        lost = verdict.gone((self.green or run).results, run.results, edited=(), changed=())
        names = truncate_names(loss.test for loss in lost if loss.test)[:5]
        return TestsNotRun(names) if lost else None

    def _refused(self, dropped: Dropped) -> Problem | None:
        """The problem with dropped files that no ignore rule covers.

        Nobody chose to ignore these, so they are work until the agent says otherwise.
        """
        working = self.work.repository.working
        if edited := working.dirty_submodules & dropped.keys():
            return SubmoduleEdited(_summarized({top: dropped[top] for top in edited}))
        files = {path for paths in dropped.values() for path in paths}
        if uncovered := working.selection.among(files).uncovered():
            return WouldNotLand(tuple(uncovered[:10]))
        return None

    def _set_aside(self, dropped: Dropped) -> tuple[Doubt, ...]:
        """Copies the ignored files out, since the worktree goes after the landing."""
        kept = self.work.repository.root.with_name(f"{self.work.mission.id}-ignored")
        if not dropped:
            return ()
        _copy(self.work.repository.root, [p for paths in dropped.values() for p in paths], kept)
        return (IgnoredFilesKept(_summarized(dropped), str(kept)),)


def _copy(source: Path, paths: Collection[str], target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    for path in paths:
        if (source / path).is_file():
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source / path, target / path)


def _summarized(dropped: Dropped) -> DroppedFiles:
    """A few of the files, the smallest groups first: a source file, not a build's thousands."""
    groups = sorted(dropped.items(), key=lambda group: (len(group[1]), group[0]))
    named = (FileGroup(top, tuple(files[:FILES_NAMED]), len(files)) for top, files in groups)
    return DroppedFiles(tuple(islice(named, FOLDERS_NAMED)), more=len(groups) > FOLDERS_NAMED)
