"""The analyzer: notices a turn that is going round in circles, and exports the projections."""

import time

from actors.loop import Actor
from actors.site import Site, write_export
from events.base import Event
from events.turns import LoopNoticed
from projections.exports import exports
from projections.state import State

REPEATS_MAX = 5
EXPORT_SECONDS = 0.9


def loops(state: State) -> list[Event]:
    return [
        LoopNoticed(mission.id, mission.step, analysis.repeated)
        for mission in state.live_missions()
        if mission.turn and mission.turn.role == "worker" and not mission.loop
        if (analysis := state.analyses[mission.id]).repeats >= REPEATS_MAX
    ]


class Analyzer(Actor):
    name = "analyzer"

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._written: dict[str, int] = {}
        self._exported = (0, 0.0)

    def react(self, state: State, now: float) -> list[Event]:
        if found := loops(state):
            return found
        seq, when = self._exported
        if seq != state.seq and time.monotonic() - when >= EXPORT_SECONDS:
            self._export(state)
        return []

    def stop(self) -> None:
        super().stop()
        state = self.view.sync()
        with self.view.lock:
            self._export(state)

    def _export(self, state: State) -> None:
        self._exported = (state.seq, time.monotonic())
        for name, content in exports(state).items():
            there = (self.site.root / ".automata" / name).exists()
            if self.site.root.is_dir() and not (there and self._written.get(name) == hash(content)):
                write_export(self.site.root, name, content)
                self._written[name] = hash(content)
