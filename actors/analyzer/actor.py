"""The analyzer: notices a turn that is going round in circles, and exports the projections."""

import contextlib
import math
import time

from actors.analyzer.exporter import Exporter
from actors.analyzer.state_branch import commit_state, milestone
from actors.runtime.actor import Actor
from actors.runtime.site import Site
from events.base import Event
from events.turns import LoopNoticed
from projections.state import State
from toolkit.git.command import GitError

REPEATS_MAX = 5
EXPORT_SECONDS = 0.9
HISTORY_SECONDS = 60


def loops(state: State) -> list[Event]:
    return [
        LoopNoticed(mission.id, mission.effect.step, analysis.repeated)
        for mission in state.live_missions()
        if mission.being_worked_on and not mission.effect.loop
        if (analysis := state.analyses[mission.id]).repeats >= REPEATS_MAX
    ]


class Analyzer(Actor):
    name = "analyzer"
    unhurried = True

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._exporter = Exporter(site.root)
        self._exported_seq, self._exported_at = 0, -math.inf
        self._milestone: object = None  # Of the latest commit to the history.
        self._chronicled_at = -math.inf

    def react(self, state: State, now: float) -> list[Event]:
        if found := loops(state):
            return found
        tick = time.monotonic()
        if self._exported_seq != state.seq and tick >= self._exported_at + EXPORT_SECONDS:
            self._export(state)
        if self._exported_seq == state.seq and tick >= self._chronicled_at + HISTORY_SECONDS:
            self._chronicle(state)
        return []

    def stop(self) -> None:
        super().stop()
        state = self.view.sync()
        with self.view.lock:
            self._export(state)
            with contextlib.suppress(GitError):  # The next start commits it.
                self._chronicle(state)

    def _export(self, state: State) -> None:
        self._exported_seq, self._exported_at = state.seq, time.monotonic()
        self._exporter.export(state)

    def _chronicle(self, state: State) -> None:
        if state.standing and milestone(state) != self._milestone:
            self._milestone, self._chronicled_at = milestone(state), time.monotonic()
            commit_state(self.site, self._exporter.names, state.seq)
