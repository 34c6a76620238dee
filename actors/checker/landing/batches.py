"""Landing several missions at once: a commit for each, and one move of the branch to the last.

Whatever happens, every member's landing ends in one append. A member that cannot go with the rest
ends the batch, and the supervisor forms the next without it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec.structs import replace

from actors.checker.cancellation import Wanted
from actors.checker.landing.commits import Committer, checked_message
from actors.checker.landing.missions import advance, find_landed, rebased, tip_ref
from actors.runtime.git.base_branch import current_tip
from actors.runtime.git.bases import trailer_of
from actors.runtime.site import Site
from events.causes.base import Quote
from events.causes.obstacles import BranchBlocked
from events.check_results import FullResult, HookReport
from events.checks import LandingFinished, LandingRequested
from projections.mission import Mission
from toolkit.git.branch_move import InTheWayError
from toolkit.git.repository import Repository


class BatchMember(NamedTuple):
    """A mission's place in a batch."""

    mission: Mission
    parent: str  # The branch's tip, or a draft commit of the member before.
    tree: str  # That, with the mission's change.


class TipVerdict(NamedTuple):
    """What the checks made of a batch's tip."""

    failing: tuple[str, ...] | None = None  # If a run was red, which cannot say whose fault it is.
    left_out: frozenset[str] = frozenset()  # The members with a finding of their own.
    hooks: Mapping[str, HookReport] = {}  # By member.


@dataclass
class Batch:
    """One attempt at a batch: `merge`, then a check of the tip, then `conclude`.

    Safe to repeat: the branch moves once, and each commit is found again by its trailer.
    """

    site: Site
    main: Repository
    missions: Sequence[Mission]  # Each with its `LandingRequested` pending.
    wanted: Wanted  # Whether all of them still are.
    committer: Committer
    onto: str = ""
    members: list[BatchMember] = field(default_factory=list)

    @property
    def branch(self) -> str:
        return self.missions[0].settings.lands_on

    def merge(self) -> list[LandingFinished]:
        """Stacks the members' changes on the branch. Empty, unless that ends the batch."""
        self.onto = parent = current_tip(self.main, self.branch)
        found = [self._found(mission, self.onto) for mission in self.missions]
        if any(each.result == "landed" for each in found) or not self.wanted():
            return found
        left_out = set()
        for mission in self.missions:
            work = own_check(mission).delivered
            tree, conflicts = rebased(self.main, work, mission.delivery.onto, parent)
            if conflicts or tree == self.main.tree_of(parent):
                left_out.add(mission.id)
                continue
            self.members.append(BatchMember(mission, parent, tree))
            # With its trailer, by which a sandbox and the hooks know that it is not the owner's.
            trailer = trailer_of(self.site, mission)
            parent = self.main.run("commit-tree", tree, "-p", parent, "-m", trailer)
        return self.without(left_out) if left_out else []

    def conclude(self, verdict: TipVerdict) -> list[LandingFinished]:
        """Moves the branch if the tip is green, and nothing has changed since `merge`."""
        if verdict.failing is not None:
            return self._all("red", detail=Quote(", ".join(verdict.failing)))
        if verdict.left_out or current_tip(self.main, self.branch) != self.onto:
            return self.without(verdict.left_out)
        commits = self._commit(verdict.hooks)
        for mission, commit in zip(self.missions, commits, strict=True):
            self.main.run("update-ref", tip_ref(self.site, mission, commit), commits[-1])
        if not self.wanted():  # Last of all, since a signer can be slow.
            return self.without(())
        try:
            if not advance(self.main, self.branch, self.onto, commits[-1]):
                return self.without(())
        except InTheWayError as error:
            return self._all("obstructed", detail=BranchBlocked(self.branch, str(error)))
        return [self._found(mission, commits[-1]) for mission in self.missions]

    def without(self, left_out: Collection[str]) -> list[LandingFinished]:
        """Ends the batch. Those missions will land alone, and the others queue again."""
        return [
            replace(each, result="left_out") if each.mission in left_out else each
            for each in self._all("withdrawn")
        ]

    def _commit(self, hooks: Mapping[str, HookReport]) -> list[str]:
        commits = [self.onto]
        for mission, _, tree in self.members:
            check = replace(own_check(mission), delivered=tree, hooks=hooks[mission.id])
            merged = moved_to(mission, commits[-1])
            message = checked_message(self.site, self.main, merged, check)
            commits.append(self.committer(tree, commits[-1:], message))
        return commits[1:]

    def _found(self, mission: Mission, tip: str) -> LandingFinished:
        request = request_of(mission)
        landed = find_landed(self.site, self.main, mission, request, tip, self.committer)
        return landed or self._finished(mission, "withdrawn")

    def _all(self, result: Any, **details: Any) -> list[LandingFinished]:
        return [self._finished(mission, result, **details) for mission in self.missions]

    def _finished(self, mission: Mission, result: Any, **details: Any) -> LandingFinished:
        step = request_of(mission)
        return LandingFinished(mission.id, step.step, step.epoch, result, self.branch, **details)


def request_of(mission: Mission) -> LandingRequested:
    assert isinstance(mission.effect.pending, LandingRequested)
    return mission.effect.pending


def own_check(mission: Mission) -> FullResult:
    assert isinstance(mission.checks.last, FullResult)
    return mission.checks.last


def moved_to(mission: Mission, commit: str) -> Mission:
    """A copy of the mission, as it would be once its work had been merged with that commit."""
    moved = mission.copy()
    moved.delivery.onto = moved.checks.origin = commit
    moved.delivery.conflicts = ()
    return moved
