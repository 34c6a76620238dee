"""The results of checks that went on after giving up their step, until they are asked for."""

import time
from typing import NamedTuple

from actors.checker.verification.earlier_run import FRESH_SECONDS
from actors.runtime.git.trees import Trees, is_here
from actors.runtime.site import Site
from events.check_results import CheckResult, FullResult
from projections.mission import Mission
from projections.rules.previews import is_previewed


class Held(NamedTuple):
    step: int
    result: FullResult
    since: float


class HeldResults:
    """In memory only: one that is lost is found again by a new check."""

    def __init__(self, site: Site, trees: Trees) -> None:
        self._site, self._trees = site, trees
        self._held: dict[str, Held] = {}

    def hold(self, mission: Mission, step: int, result: CheckResult) -> None:
        if isinstance(result, FullResult):
            self._held[mission.id] = Held(step, result, time.time())

    def take(self, mission: Mission) -> FullResult | None:
        """None unless it is recent, and of the worktree as it is now."""
        held = self._held.pop(mission.id, None)
        if not (held and is_previewed(mission, held.step) and is_here(self._site, mission)):
            return None
        is_fresh = time.time() - held.since < FRESH_SECONDS
        is_same = is_fresh and self._trees.of(mission).snapshot() == held.result.tree
        return held.result if is_same else None

    def drop_all_but(self, missions: set[str]) -> None:
        for name in set(self._held) - missions:
            self._held.pop(name, None)
