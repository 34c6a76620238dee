"""What a landing job does: for one mission, for a mission's own branch, or for a batch."""

import contextlib
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from actors.checker.cancellation import Wanted, WithdrawnError
from actors.checker.hosts.sharing import Sharing
from actors.checker.landing.batches import Batch, TipVerdict, own_check, request_of
from actors.checker.landing.commits import Committer
from actors.checker.landing.missions import land
from actors.checker.landing.own_branch import OwnBranch
from actors.runtime.git import worktrees
from actors.runtime.git.base_branch import lag
from actors.runtime.git.trees import Trees, is_here, open_root
from actors.runtime.port import LogPort
from actors.runtime.site import Site
from events.causes.news import BranchLags
from events.checks import LagChanged, LandingFinished
from events.owner import Announced
from events.values import Lag
from projections.mission import Mission
from toolkit.errors import SetupError
from toolkit.git.repository import Repository


@dataclass(frozen=True)
class Landings:
    """Makes this host's landings."""

    site: Site
    port: LogPort
    sharing: Sharing
    trees: Trees
    branches: threading.Lock
    check_tip: Callable[[Batch, Wanted], TipVerdict]

    def perform(self, missions: Sequence[Mission], wanted: Wanted) -> list[LandingFinished]:
        """How the landing of each ended. Several are one batch."""

        def still_wanted() -> bool:
            self.port.latest()  # A cancel that is in the log by now wins.
            return wanted()

        site, first = self.site, missions[0]
        if site.remote and (away := [m.id for m in missions if m.lease.host != site.host]):
            with contextlib.suppress(WithdrawnError):  # It may have landed before a crash.
                self.sharing.fetch(away, wanted)
        state, request = self.port.latest(), request_of(first)
        with contextlib.closing(open_root(site)) as main:
            committer = Committer(main, state.waivers)
            if request.batch:
                results = self._batch(Batch(site, main, missions, still_wanted, committer), wanted)
            elif first.settings.deliver == "land":
                with self.branches:
                    results = [land(site, main, first, request, still_wanted, committer)]
            else:
                needs = (state.missions, committer, still_wanted, self.branches)
                results = [OwnBranch(site, main, first, request, *needs).deliver()]
            with self.branches:
                behind = self.tell_of_lag(main, first)
                for mission, result in zip(missions, results, strict=True):
                    if result.result == "landed" and is_here(site, mission):
                        self.trees.close(mission.id)
                        worktrees.remove(site, main, mission)
        if results[0].result == "merged" and site.remote:
            self.sharing.push([first.id], wanted)
        return [replace(result, lag=behind) for result in results]

    def tell_of_lag(self, main: Repository, mission: Mission) -> Lag | None:
        """What the mission's land branch lacks of its base, if it lands on one."""
        if mission.settings.deliver != "land":
            return None
        branch = mission.settings.lands_on
        found = lag(main, branch)
        if found != self.port.latest().lags.get(branch):
            told = [Announced(BranchLags(found))] if found else []
            self.port.emit(LagChanged(branch, found), *told)
        return found

    def _batch(self, batch: Batch, wanted: Wanted) -> list[LandingFinished]:
        with self.branches:
            if ended := batch.merge():
                return ended
        try:
            for mission in batch.missions:
                self.sharing.bring_results(mission, wanted, own_check(mission))
            verdict = self.check_tip(batch, wanted)
        except SetupError:  # Each is checked on its own host, which may have what this one lacks.
            return batch.without([mission.id for mission in batch.missions])
        with self.branches:
            return batch.conclude(verdict)
