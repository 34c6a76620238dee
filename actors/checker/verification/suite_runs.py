"""Which runs a check makes, and where. Green always takes a whole run of the very tree."""

from dataclasses import replace

from actors.checker.landing.byproducts import byproducts, deliverable
from actors.checker.verification import verdict
from actors.checker.verification.check import Check
from actors.checker.verification.delivery import CleanCheck
from actors.checker.verification.earlier_run import runs_before_ruling
from actors.checker.verification.early_red import plan_by_selection, red_by_selection
from actors.checker.verification.examining import examine
from actors.checker.verification.findings import DeliveryResult, Findings
from actors.checker.verification.preview import offer_preview
from actors.checker.verification.selected import SelectedTests, passes
from actors.checker.verification.shell import Run
from actors.checker.verification.verdict import Expectations
from events.check_results import RoundResult


class SuiteRuns:
    """The selected tests, then the whole suite in a clean checkout or else in the mission's tree.

    Whatever the first two leave in doubt is settled by the last.
    """

    def __init__(self, check: Check, expected: Expectations, selected: SelectedTests) -> None:
        self._check, self._expected, self._selected = check, expected, selected
        self._work, self._is_queued = check.work, check.work.mission.kind != "run"
        self._attempts: dict[str, DeliveryResult] = {}  # In a clean checkout, by tree.

    def findings(self) -> tuple[Findings, str]:
        """What the runs showed, and the tree that they left."""
        check, expected, selected = self._check, self._expected, self._selected
        found, earlier = None, runs_before_ruling(check)
        if check.request.kind == "plan":
            found = plan_by_selection(check, expected, selected)
        elif not earlier and self._selects_first():
            if selected.command:
                selected.run_until_sure()
            found = red_by_selection(check, expected, selected) or self._in_clean_checkout()
        if found:
            return found, check.snapshot()
        runs = earlier or self._run_until_sure()
        left = check.snapshot()
        return self._with_alike(examine(check, expected, runs, left, selected.flaky)), left

    def delivery(self, green: Run, left: str) -> tuple[str, DeliveryResult]:
        """The tree that would land, and how it fares in a clean checkout."""
        tree, left_out = self._deliverable(left)
        result = self._clean(green).of(tree, self._attempts.get(tree))
        return tree, replace(result, left_out=left_out)

    def _selects_first(self) -> bool:
        """A quick suite gains only where the whole run in the worktree is likely to be spared."""
        before = self._work.previous
        was_red = isinstance(before, RoundResult) and before.exit_code != 0
        may_gain = self._selected.is_slow or (self._is_queued and not was_red)
        return self._selected.is_possible and may_gain

    def _run_until_sure(self) -> list[Run]:
        check, expected, selected = self._check, self._expected, self._selected
        runs, reruns = [check.run()], self._reruns(clean_run_follows=self._is_queued)
        if reruns.wants_another(runs, expected):
            repeat_alone = selected.confirms if expected.accepts(runs[0]) else selected.fail_again
            if repeat_alone(runs[0]):
                return runs
        while reruns.wants_another(runs, expected):
            runs.append(check.run())
        return runs

    def _in_clean_checkout(self) -> Findings | None:
        """The findings from the clean checkout's run alone, if it leaves no doubt."""
        check, expected, selected = self._check, self._expected, self._selected
        if not (left := self._tree_if_promising()):
            return None
        tree, _ = self._deliverable(left)
        attempt = self._attempts[tree] = self._clean(None).once(tree)
        if not attempt.runs or (run := attempt.runs[0]).changed_files:
            return None
        if is_red := not expected.accepts(run):
            is_sure = selected.fail_again(run)  # Else it may be red only as a commit.
        else:
            is_sure = not (attempt.problems or attempt.doubts) and self._ran_everything(run)
            if is_sure and self._reruns(clean_run_follows=False).wants_another([run], expected):
                is_sure = selected.confirms(run)
        if not is_sure or check.snapshot() != left:
            return None
        found = examine(check, expected, [run], left, selected.flaky)
        return found if is_red or found.green else None

    def _tree_if_promising(self) -> str:
        """The worktree's tree, if nothing speaks against the work yet."""
        check, expected, selected, work = self._check, self._expected, self._selected, self._work
        # What the command writes is told from the agent's work by running it in the worktree.
        writes_files = work.baseline.tree != work.baseline.tested
        if not self._is_queued or writes_files or not work.is_touched():
            return ""
        if not (passes(selected.runs[-1], expected) if selected.runs else selected.is_empty):
            return ""
        runs, left = selected.runs[-1:] or [Run(0, expected.baseline)], check.snapshot()
        so_far = examine(check, expected, runs, left, selected.flaky, whole=False)
        if so_far.problems or so_far.weakenings or left != work.tested:
            return ""
        offer_preview(check, expected, selected, so_far)
        return left

    def _ran_everything(self, run: Run) -> bool:
        """Whether the worktree is known to run no test that the clean checkout did not."""
        before, now = self._expected.baseline, run.results
        alone = self._selected.runs[-1:]
        if any(verdict.gone(each.results, now, edited=(), changed=()) for each in alone):
            return False
        return now.skipped <= before.skipped and now.ran >= before.ran + len(self._expected.added)

    def _with_alike(self, found: Findings) -> Findings:
        failed = found.run.results.failed_names
        alike = (run for run in self._selected.runs[-1:] if run.results.failed_names == failed)
        return replace(found, alike=next(alike, None)) if failed and found.run.exit_code else found

    def _reruns(self, *, clean_run_follows: bool) -> verdict.Reruns:
        limit = self._work.mission.settings.flaky_reruns
        kind, touched = self._check.request.kind, self._work.is_touched()
        return verdict.Reruns(kind, limit, touched, clean_run_follows)

    def _deliverable(self, left: str) -> tuple[str, frozenset[str]]:
        work, mission = self._work, self._work.mission
        left_out = byproducts(work.repository, mission, work.tested, left)
        tree = deliverable(work.repository, mission, work.tested, left_out)
        if tree != work.tested and tree not in self._attempts:
            name = f"{self._check.request.step}-delivered"
            work.repository.keep(tree, work.site.ref(mission.id, name))
        return tree, frozenset(left_out)

    def _clean(self, green: Run | None) -> CleanCheck:
        check = self._check
        facts = (check.request, self._expected, green, check.began, check.waivers)
        return CleanCheck(self._work, check.clean, *facts)
