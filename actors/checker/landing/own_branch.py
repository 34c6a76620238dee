"""Delivering a mission on a branch of its own, and pushing that for a pull request.

Safe to repeat: a commit is kept under a ref before any branch has it, and what has been pushed is
asked of the remote.
"""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count

from msgspec.structs import replace

from actors.checker.cancellation import Wanted, WithdrawnError
from actors.checker.landing.commits import Committer, checked_message
from actors.checker.landing.push_screen import reason_to_hold
from actors.runtime.git import bases
from actors.runtime.git.trees import ONTO
from actors.runtime.site import Site
from events.causes.delivery import PushRefused
from events.check_results import FullResult
from events.checks import DeliveredBranch, LandingFinished, LandingRequested
from projections.mission import Mission
from toolkit.conventions.commit_style import headline, shortened
from toolkit.git import drafts, remotes
from toolkit.git.branches import checkout_of, fast_forward
from toolkit.git.catching_up import Position
from toolkit.git.command import GitError
from toolkit.git.repository import Repository

SLUG_CHARS = 40
MADE = "commit-"  # Begins the name of a ref to a commit that was made for the mission's branch.


def branch_name(mission: Mission) -> str:
    title = headline(mission.queued.title or mission.queued.goal)
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    words = shortened(" ".join(re.findall("[a-z0-9]+", plain)), SLUG_CHARS)[:SLUG_CHARS]
    return f"automata/{mission.id}-{words.replace(' ', '-') or 'change'}"


@dataclass(frozen=True)
class OwnBranch:
    """One attempt to deliver a mission, or to bring it up to date."""

    site: Site
    main: Repository
    mission: Mission
    request: LandingRequested
    missions: Mapping[str, Mission]
    committer: Committer
    wanted: Wanted
    lock: bases.Lock

    def deliver(self) -> LandingFinished:
        name, theirs = self._branch()
        delivery, check = self.mission.delivery, self.mission.checks.last
        if self.request.catch_up:
            assert delivery.delivered
            commit = delivery.delivered.commit
            tree = self.main.tree_of(commit)
            return self._merged(
                name, self._caught_up(Position(self.main, commit, tree, tree), theirs)
            )
        assert isinstance(check, FullResult)
        ref = self.site.ref(self.mission.id, f"{MADE}{delivery.onto[:12]}-{check.delivered[:12]}")
        commit = self.main.tip_of(ref)
        if commit and theirs and self.main.holds(theirs, commit):  # Before a kill or a lost reply.
            return self._landed(self._record(name, commit), pushed=bool(self._remote))
        before = Position(self.main, delivery.onto, self.request.tree, self.mission.checks.base)
        if (position := self._caught_up(before, theirs)) != before:
            return self._merged(name, position)
        if not self.wanted():
            raise WithdrawnError
        commit = commit or self._commit(check)
        self.main.run("update-ref", ref, commit)
        self._move_local(name, commit)
        record = self._record(name, commit)
        return self._push(record, theirs) if self._remote else self._landed(record, pushed=False)

    @cached_property
    def _base(self) -> bases.Base:
        return bases.find_base(self.main, self.mission.settings)

    @cached_property
    def _base_tip(self) -> str:
        if not self._remote and (known := self.main.tip_of(self._base.ref)):
            with suppress(GitError):  # A local branch can be made while the remote is away.
                known = bases.latest_of(self.main, self._base, self.lock)
            return known
        return bases.latest_of(self.main, self._base, self.lock)

    @cached_property
    def _remote(self) -> str:
        """Empty for a part of a split mission, which goes out in the request of the whole."""
        is_pushed = self.mission.settings.deliver == "pr" and not self.mission.queued.part_of
        return bases.push_remote(self.main, self._base) if is_pushed else ""

    @property
    def _made(self) -> set[str]:
        refs = self.main.refs(self.site.ref(self.mission.id, ""))
        return {commit for name, commit in refs.items() if name.startswith(MADE)}

    def _branch(self) -> tuple[str, str]:
        """The mission's branch, and its commit where others add to it: on the remote, or here."""
        before, local = self.mission.delivery.delivered, self.main.refs("refs/heads/")
        there = local
        if self._remote:
            pattern = f"automata/{self.mission.id}*"
            there = remotes.heads(self.main, self._remote, pattern, pushing=True)
        if before and (before.pushed or not self._remote):
            return before.branch, self._fetched(before.branch, there)
        tracked = () if self._remote else self.main.refs("refs/remotes/")
        elsewhere = {name.partition("/")[2] for name in tracked}
        first, made = branch_name(self.mission), self._made
        for name in (first if number == 1 else f"{first}-{number}" for number in count(1)):
            tip = self._fetched(name, there)
            if tip and any(self.main.holds(tip, commit) for commit in made):
                return name, tip
            others = {*there, *elsewhere, *(each for each in local if local[each] not in made)}
            if not any(each == name or each.startswith(f"{name}/") for each in others):
                return name, ""
        raise AssertionError

    def _fetched(self, name: str, there: Mapping[str, str]) -> str:
        if (tip := there.get(name, "")) and not self.main.tip_of(tip):
            with self.lock:
                return remotes.fetch(self.main, self._remote, name, pushing=True)
        return tip

    def _caught_up(self, position: Position, theirs: str) -> Position:
        """On the branch as it is now, with all that it depends on, and able to be merged."""
        main, base, tip = self.main, self._base, self._base_tip
        before, message = self.mission.delivery.delivered, f"Merge {base.name}"
        if theirs and theirs != (last := drafts.last_real(main, position.onto)):
            held = main.run("merge-base", position.onto, tip)
            if before and self._remote and not before.pushed:
                last = main.run("merge-base", last, theirs)
            elif theirs in self._made:
                last = theirs
            position = position.rebased(last, theirs)
            onto = drafts.joined(main, theirs, held, message)
            position = Position(main, onto, position.tree, position.tests, position.conflicts)
        needs = bases.dependencies(self.mission, self.missions)
        for needed in () if before else needs:
            if commit := bases.work_to_add(self.site, main, position.onto, needed):
                onto = bases.with_dependency(main, position.onto, needed, commit)
                position = position.merged_with(commit, onto)
        if not (before or theirs or needs or main.holds(tip, position.onto)):
            return position.rebased(position.onto, tip)  # The base has been rewritten.
        if position.conflicts_with(tip):
            return position.merged_with(tip, drafts.joined(main, position.onto, tip, message))
        return position

    def _merged(self, name: str, position: Position) -> LandingFinished:
        main, origin = self.main, position.onto
        if self.mission.checks.origin != self.mission.delivery.onto or self.request.catch_up:
            held = main.run("merge-base", position.onto, self._base_tip)
            origin = drafts.joined(main, self.mission.checks.origin, held, "Origin")

        def ref(end: str) -> str:
            return self.site.ref(self.mission.id, f"{self.request.step}{end}")

        main.keep(position.tests, ref("-base"))
        main.set_refs({ref(ONTO): position.onto, ref("-origin"): origin})
        return self._finished(
            "merged",
            branch=self._base.name if position.conflicts else name,
            commit=position.onto,
            base=position.tests,
            conflicts=position.conflicts,
            checkpoint=main.keep(position.tree, ref("-merged")),
            origin=origin,
        )

    def _commit(self, check: FullResult) -> str:
        main, delivery = self.main, self.mission.delivery
        parents = drafts.made_real(main, delivery.onto, self.committer)
        is_same = len(parents) == 1 and main.tree_of(parents[0]) == check.delivered
        if is_same and (delivery.delivered or parents[0] in self._made):
            return parents[0]
        message = checked_message(self.site, main, self.mission, check)
        return self.committer(check.delivered, parents, message)

    def _move_local(self, name: str, commit: str) -> None:
        """A pushed branch's local copy stays as it is if the owner is at work on it."""
        ref = f"refs/heads/{name}"
        with self.lock:
            tip = self.main.tip_of(ref)
            if not tip or (tip in self._made and not checkout_of(self.main, name)):
                self.main.run("update-ref", ref, commit, tip)
            elif tip != commit:
                with suppress(*([GitError] if self._remote else [])):
                    fast_forward(self.main, name, commit)

    def _record(self, name: str, commit: str) -> DeliveredBranch:
        main, base, before = self.main, self._base, self.mission.delivery.delivered
        subject = main.subject_of(commit)
        url = self._remote and remotes.push_address(main, self._remote)
        return DeliveredBranch(
            branch=name,
            commit=commit,
            base=base.name,
            base_commit=main.run("merge-base", commit, self._base_tip),
            base_branch=base.branch,
            base_url=base.remote and remotes.address(main, base.remote),
            remote=self._remote,
            url=url,
            link=(before and before.link) or remotes.request_link(url, base.branch, name),
            title=before.title if before else subject,
        )

    def _push(self, record: DeliveredBranch, theirs: str) -> LandingFinished:
        if record.commit == theirs:
            return self._landed(record, pushed=True)
        if self.mission.pull.opened and not theirs:  # Deleting the branch has ended its request.
            return self._landed(record, pushed=False)
        needs = (m.delivery.delivered for m in bases.dependencies(self.mission, self.missions))
        published = [self._base_tip, theirs, *(n.commit for n in needs if n and n.pushed)]
        held = reason_to_hold(
            self.site, self.main, self.mission, record, [*filter(None, published)]
        )
        answer = self.mission.delivery.push_answers.get(held.key) if held else True
        if answer is None:
            return self._finished("obstructed", branch=record.branch, detail=held)
        if not answer:
            return self._landed(record, pushed=False)
        if not self.wanted():
            raise WithdrawnError
        try:
            link = remotes.push(self.main, record.remote, record.branch, record.commit, over=theirs)
        except remotes.PushRefusedError as error:
            if self._branch() != (record.branch, theirs):
                raise  # Someone pushed at the same moment. The next try takes that in.
            refused = PushRefused(record.branch, record.remote, str(error))
            return self._finished("obstructed", branch=record.branch, detail=refused)
        return self._landed(replace(record, link=link or record.link), pushed=True)

    def _landed(self, record: DeliveredBranch, *, pushed: bool) -> LandingFinished:
        return self._finished(
            "landed",
            branch=record.branch,
            commit=record.commit,
            delivered=replace(record, pushed=pushed, link=record.link if pushed else ""),
            unsigned=self.committer.left_unsigned(record.commit),
        )

    @property
    def _finished(self) -> partial[LandingFinished]:
        return partial(LandingFinished, self.request.mission, self.request.step, self.request.epoch)
