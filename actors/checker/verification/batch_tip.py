"""Checking the tip of a batch: each distinct check runs once, and each member judges the run.

A member is judged as if it were the last to land, so that its baseline, its tolerated failures and
its approvals apply to its own change, and to no other's.
"""

import math
import shutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from actors.checker.confinement.step import Sandboxes
from actors.checker.landing.batches import (
    Batch,
    BatchMember,
    TipVerdict,
    moved_to,
    own_check,
    request_of,
)
from actors.checker.landing.missions import base_on, rebased
from actors.checker.preparation import PrepareError
from actors.checker.verification import verdict
from actors.checker.verification.commit_hooks import CommitHooks
from actors.checker.verification.extended import with_addition
from actors.checker.verification.judging import expectations
from actors.checker.verification.links import outside_references
from actors.checker.verification.problems import problems_in
from actors.checker.verification.shared_runs import holds_checks_by_mission, names_its_mission
from actors.checker.verification.shell import Run
from actors.checker.verification.weakenings import is_excused, weakenings_in
from actors.checker.verification.work import Work, truncate_names
from events.check_results import HookReport
from events.checks import CheckRequested
from events.log.format1 import commands_of
from projections.mission import Mission
from toolkit.git.repository import Repository

FAILING_MAX = 5


@dataclass(frozen=True)
class TipCheck:
    """The checks of one batch, each in a clean checkout of the tip."""

    batch: Batch
    sandboxes_of: Callable[[Mission, float], Sandboxes]

    @property
    def _tip(self) -> str:
        return self.batch.members[-1].tree

    def verdict(self) -> TipVerdict:
        groups = self._groups()
        is_serial = any(mission.settings.serial_checks for mission in self.batch.missions)
        with ThreadPoolExecutor(1 if is_serial else len(groups)) as pool:
            found = list(pool.map(self._of_group, groups))
        return next((each for each in found if each.failing is not None), None) or TipVerdict(
            left_out=frozenset(name for each in found for name in each.left_out),
            hooks={name: report for each in found for name, report in each.hooks.items()},
        )

    def _groups(self) -> list[list[BatchMember]]:
        """The members whose test commands are one and the same, and are set up alike."""
        in_a_file = holds_checks_by_mission(self.batch.main, self._tip)
        groups = defaultdict(list)
        for member in self.batch.members:
            mission, settings = member.mission, member.mission.settings
            command, _ = commands_of(settings.test, mission.added_check)
            is_own = in_a_file or names_its_mission(command + settings.prepare)
            unprepared = mission.checks.baseline.unprepared if mission.checks.baseline else ()
            installs = (settings.prepare, settings.copy_files, unprepared)
            limits = (settings.sandbox, mission.policy, settings.test_timeout)
            key = (command, mission.queued.folder, installs, limits, is_own and mission.id)
            groups[key].append(member)
        return list(groups.values())

    def _of_group(self, members: Sequence[BatchMember]) -> TipVerdict:
        timeout = max(request_of(member.mission).timeout for member in members)
        # Seen from the branch, so that the sandbox takes no member's change for the owner's.
        sandboxes = [
            self.sandboxes_of(moved_to(member.mission, self.batch.onto), timeout)
            for member in members
        ]
        with sandboxes[0].clean.of(self._tip) as checkout:
            try:
                runs = self._run(sandboxes, checkout, timeout)
            except PrepareError:
                return TipVerdict(failing=())
            works = [self._as_last(member, checkout) for member in members]
            for work, run in zip(works, runs, strict=True):
                if (failing := _failing(work, run, timeout)) is not None:
                    return TipVerdict(failing)
            left, skips_more = checkout.snapshot(), _skips_more(members, runs)
            if left_out := frozenset(
                work.mission.id
                for work, run in zip(works, runs, strict=True)
                if skips_more or _has_findings(work, run, left, timeout)
            ):
                return TipVerdict(left_out=left_out)
            hooks = {}
            for member, own in zip(members, sandboxes, strict=True):
                if not (report := self._hooks(member, own, checkout)):
                    return TipVerdict(left_out=frozenset([member.mission.id]))
                hooks[member.mission.id] = report
        return TipVerdict(hooks=hooks)

    def _run(
        self, sandboxes: Sequence[Sandboxes], checkout: Repository, timeout: float
    ) -> list[Run]:
        """Each member's whole check: the shared command, and what a planner added for it."""
        site, first = self.batch.site, sandboxes[0].mission
        command, _ = commands_of(site.whole(first.settings.test), first.added_check)
        shared = sandboxes[0].clean.run(checkout, command, "", timeout)
        folder, runs = checkout.root / first.queued.folder, []
        for own in sandboxes:
            _, added = commands_of(site.whole(own.mission.settings.test), own.mission.added_check)
            runs.append(with_addition(shared, own.shell_in(checkout.root), added, folder, timeout))
        return runs

    def _as_last(self, member: BatchMember, checkout: Repository) -> Work:
        """The tip, as the member's work on a commit of all the others."""
        others = member.parent
        if member.tree != self._tip:
            own = checkout.run("commit-tree", member.tree, "-p", others, "-m", member.mission.id)
            tree, conflicts = rebased(checkout, member.parent, own, self._tip)
            if not conflicts:  # Else it answers for the changes after its own too.
                others = checkout.run("commit-tree", tree, "-p", self.batch.onto, "-m", "Others")
        mission = moved_to(member.mission, others)
        mission.checks.base = base_on(checkout, member.mission, others)
        mission.checks.began = math.inf  # No agent has written an ignored file here.
        return Work(self.batch.site, checkout, mission, self._tip)

    def _hooks(
        self, member: BatchMember, own: Sandboxes, checkout: Repository
    ) -> HookReport | None:
        """What the hooks made of its own commit. None if they did not let it pass as before."""
        mission, link = moved_to(member.mission, member.parent), checkout.root / ".git"
        work, kept = Work(self.batch.site, checkout, mission, member.tree), link.read_bytes()
        waivers = self.batch.committer.waivers
        found = CommitHooks(work, checkout, own.shell_in(checkout.root), waivers).on(member.tree)
        if link.is_dir() and not link.is_symlink():  # The git folder that the hooks were given.
            shutil.rmtree(link)
        link.unlink(missing_ok=True)
        link.write_bytes(kept)
        as_before = found.report.waived == own_check(mission).hooks.waived
        is_stopped = found.refusal or found.formatted or found.report.blocked
        return found.report if as_before and not is_stopped else None


def _failing(work: Work, run: Run, timeout: float) -> tuple[str, ...] | None:
    """The tests that make the run red for this member, as far as named. None if it is green.

    A tolerated test counts too, if it passed in the member's own check.
    """
    expected, green = expectations(work), work.results_of(own_check(work.mission))
    failed = set(run.results.failed_names)
    failing = expected.failures(run) | failed.difference(green.failed_names)
    if failing or not expected.accepts(run) or verdict.evidence_problems(run, expected, timeout):
        return truncate_names(failing)[:FAILING_MAX]
    return None


def _skips_more(members: Sequence[BatchMember], runs: Sequence[Run]) -> bool:
    """Whether the tip skips more tests than any member's gaps tell of.

    Where passing tests are not named, one member's new test hides the loss of another's.
    """
    told = max(own_check(member.mission).counts.skipped for member in members)
    return any(run.results.skipped > told and not run.results.names_complete for run in runs)


def _has_findings(work: Work, run: Run, left: str, timeout: float) -> bool:
    """Whether the member's own check would be red on the tip, though its command passed."""
    mission, expected = work.mission, expectations(work)
    step = request_of(mission)
    command, added = mission.settings.test, mission.added_check
    request = CheckRequested(mission.id, step.step, step.epoch, "full", command, timeout, added)
    lost = verdict.gone(work.results_of(own_check(mission)), run.results, edited=(), changed=())
    weakenings = weakenings_in(work, request, run, left, accepted=True)
    return bool(
        any(not loss.test or expected.is_target(loss.test) for loss in lost)
        or not all(is_excused(work, change) for change in weakenings)
        or problems_in(work, request, run, expected, set())
        or outside_references(work, work.tested)
    )
