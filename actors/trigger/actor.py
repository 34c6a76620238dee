"""The trigger's edge: it reads which lenses there are, and otherwise only decides."""

from actors.runtime.actor import Actor
from actors.runtime.prompts.library import Prompts
from actors.trigger.decide import decide
from events.base import Event
from projections.effectiveness import LENSES
from projections.state import State
from toolkit.errors import SetupError


class Trigger(Actor):
    name = "trigger"
    unhurried = True

    def react(self, state: State, now: float) -> list[Event]:
        briefing = any(mission.stage == "requested" for mission in state.live_missions())
        return decide(state, self._lenses(state) if briefing else ())

    def _lenses(self, state: State) -> tuple[str, ...]:
        try:
            return tuple(Prompts(self.site.root, state.improvements.value_of).lenses())
        except SetupError:  # The reviewer's turn meets the same file, and reports it.
            return LENSES
