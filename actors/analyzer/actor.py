"""The analyzer: notices a turn that is going round in circles, and exports the projections."""

import contextlib
import time

from actors.analyzer.chronicle import commit_state
from actors.git.repository import GitError
from actors.loop import Actor
from actors.site import Site, write_export
from events.base import Event
from events.turns import LoopNoticed
from projections.exports import exports
from projections.state import State

REPEATS_MAX = 5
EXPORT_SECONDS = 0.9
HISTORY_SECONDS = 60


def loops(state: State) -> list[Event]:
    return [
        LoopNoticed(mission.id, mission.step, analysis.repeated)
        for mission in state.live_missions()
        if mission.turn and mission.turn.role == "worker" and not mission.loop
        if (analysis := state.analyses[mission.id]).repeats >= REPEATS_MAX
    ]


def milestone(state: State) -> object:
    """Changes when something is queued, ends or is judged, and not with every tool call."""
    statuses = [each.status for each in state.improvements.latest.values()]
    ends = [result.seq for result in state.health.results[-1:]]
    return dict(state.counts), ends, len(state.live), len(state.purpose.revisions), statuses


class Analyzer(Actor):
    name = "analyzer"
    unhurried = True

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._written: dict[str, int] = {}
        self._exported = (0, 0.0)
        self._chronicled: tuple[object, float] = (None, -HISTORY_SECONDS)

    def react(self, state: State, now: float) -> list[Event]:
        if found := loops(state):
            return found
        seq, when = self._exported
        if seq != state.seq and time.monotonic() - when >= EXPORT_SECONDS:
            self._export(state)
        if (
            self._exported[0] == state.seq
            and time.monotonic() - self._chronicled[1] >= HISTORY_SECONDS
        ):
            self._chronicle(state)
        return []

    def stop(self) -> None:
        super().stop()
        state = self.view.sync()
        with self.view.lock:
            self._export(state)
            with contextlib.suppress(GitError):  # The next start commits it.
                self._chronicle(state)

    def _chronicle(self, state: State) -> None:
        if state.standing and milestone(state) != self._chronicled[0]:
            self._chronicled = (milestone(state), time.monotonic())
            names = [n.removeprefix("state/") for n in self._written if n.startswith("state/")]
            commit_state(self.site, names, state.seq)

    def _export(self, state: State) -> None:
        self._exported = (state.seq, time.monotonic())
        for name, content in exports(state).items():
            there = (self.site.root / ".automata" / name).exists()
            if self.site.root.is_dir() and not (there and self._written.get(name) == hash(content)):
                write_export(self.site.root, name, content)
                self._written[name] = hash(content)
