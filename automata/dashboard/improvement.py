"""A change that the fleet made to how it works, for the page of the session that proposed it."""

from automata.dashboard.rows import Json
from projections.state import State


def improvement_card(state: State, name: str) -> Json | None:
    if not (improvement := state.improvements.latest.get(name)):
        return None
    change, words = improvement.change, improvement.words
    return {
        "target": improvement.target,
        "reason": change.reason if change else "",
        "text": change.text if change and not words else "",
        "removed": words.removed if words else (),
        "added": words.added if words else (),
        "verdict": improvement.verdict,
    }
