"""Whether green work holds where it is going: as a commit, with nothing beside it."""

import shutil
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from actors.checker.preparation import PrepareError
from actors.checker.verification import verdict
from actors.checker.verification.clean_checkout import CleanCheckouts
from actors.checker.verification.dropped import Dropped, Search, name_dropped
from actors.checker.verification.links import outside_references
from actors.checker.verification.shell import Run
from actors.checker.verification.verdict import Expectations
from actors.checker.verification.work import Work, truncate_names
from events.checks import CheckRequested
from toolkit.git.repository import Repository

ADVICE = (
    "Put what the work needs into git: mend the ignore rule, or `git add --force` the file, and "
    "delete the .git of a new folder. Declare a dependency in the manifest and the lock file. "
    "Nothing inside a submodule can land"
)


@dataclass(frozen=True)
class Delivery:
    problems: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    runs: tuple[Run, ...] = ()  # In clean checkouts.
    tree: str = ""  # The one that passed there.


def ignored_work(work: Work, began: float) -> tuple[str, ...]:
    """What was written by hand before the check `began`, where no snapshot sees it."""
    dropped = Search(work.repository, work.tested, work.mission.checks.began).by_hand(began)
    named = name_dropped(dropped)
    return (f"git ignores or drops these, so a commit would lack them: {named}",) if named else ()


@dataclass(frozen=True)
class CleanCheck:
    """The check once more, in a prepared checkout of the commit that would land."""

    work: Work
    checkouts: CleanCheckouts
    request: CheckRequested
    expected: Expectations
    green: Run  # In the worktree.
    began: float

    def of(self, tree: str) -> Delivery:
        if problems := outside_references(self.work, tree):
            return Delivery(tuple(problems))
        first = self._attempt(tree)
        if not first.problems or not self._may_be_chance(first):
            return first
        # In a new checkout: the last one may hold what its own failed run has built.
        second = self._attempt(tree)
        runs = first.runs + second.runs
        if unsteady := verdict.unsteady_problems(verdict.flaky(runs), self.expected):
            return Delivery(tuple(unsteady), runs=runs)
        return replace(second, runs=runs)

    def _may_be_chance(self, failed: Delivery) -> bool:
        """An install may have met a bad network, and an old test may be flaky."""
        reruns = self.work.mission.settings.flaky_reruns
        return bool(reruns) and (
            not failed.runs or verdict.may_be_flaky(failed.runs, self.expected)
        )

    def _attempt(self, tree: str) -> Delivery:
        work, runs = self.work, []
        search = Search(work.repository, tree, work.mission.checks.began)
        with self.checkouts.of(tree) as checkout:
            try:
                runs.append(self._run(checkout))
                shortfall = self._shortfall(runs[0])
            except PrepareError as error:
                shortfall = f"it cannot be prepared. {self._as_in_worktree(str(error), checkout)}"
            if shortfall:
                changed = work.repository.top_changes(work.mission.delivery.onto, tree)
                lacking = search.differing_from(checkout.root, changed)
                return Delivery(_failure(shortfall, lacking), runs=tuple(runs))
            dropped = search.by_hand(self.began, checkout.root)
        if refused := self._refused(dropped):
            return Delivery((refused,), runs=tuple(runs))
        return Delivery(doubts=self._set_aside(dropped), runs=tuple(runs), tree=tree)

    def _run(self, checkout: Repository) -> Run:
        command = self.work.site.reveal(self.request.command)
        run = self.checkouts.run(checkout, command, self.request.timeout)
        stdout, stderr = (self._as_in_worktree(text, checkout) for text in (run.stdout, run.stderr))
        return replace(run, stdout=stdout, stderr=stderr)

    def _as_in_worktree(self, text: str, checkout: Repository) -> str:
        """The agent can look at only its own tree."""
        return text.replace(str(checkout.root), str(self.work.repository.root))

    def _shortfall(self, run: Run) -> str:
        if problems := verdict.evidence_problems(run, self.expected, self.request.timeout):
            return problems[0]
        if not self.expected.accepts(run):
            return "it fails"
        lost = verdict.gone(self.green.results, run.results, edited=(), changed=())
        names = ", ".join(truncate_names(loss.test for loss in lost)[:5])
        return f"some tests do not run: {names}".removesuffix(": ") if lost else ""

    def _refused(self, dropped: Dropped) -> str:
        """Nobody chose to ignore these, so they are work until the agent says otherwise."""
        working = self.work.repository.working
        if edited := working.dirty_submodules & dropped.keys():
            named = name_dropped({top: dropped[top] for top in edited})
            return f"edits inside a submodule cannot land: undo those in {named}"
        files = {path for paths in dropped.values() for path in paths}
        if uncovered := working.selection.among(files).uncovered():
            return (
                f"these would not land: {'; '.join(uncovered[:10])}. Delete or ignore what is no "
                "part of the work. Otherwise remove that .git, or `git add` the data"
            )
        return ""

    def _set_aside(self, dropped: Dropped) -> tuple[str, ...]:
        """The worktree goes after the landing, and these would go with it."""
        kept = self.work.repository.root.with_name(f"{self.work.mission.id}-ignored")
        if not dropped:
            return ()
        _copy(self.work.repository.root, [p for paths in dropped.values() for p in paths], kept)
        named = name_dropped(dropped)
        return (f"git ignores these, so they do not land (copies are in {kept}): {named}",)


def _failure(shortfall: str, lacking: Dropped) -> tuple[str, ...]:
    named = f" (which lacks, or differs in, {name_dropped(lacking)})" if lacking else ""
    return (f"the check is green here, but in a clean checkout{named} {shortfall}", ADVICE)


def _copy(source: Path, paths: Collection[str], target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    for path in paths:
        if (source / path).is_file():
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source / path, target / path)
