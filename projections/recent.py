"""The end of a long history, found without reading the rest of it."""

from itertools import islice

from projections.mission import Mission
from projections.state import State


def recent_missions(state: State, count: int) -> tuple[list[Mission], int]:
    """The latest missions and every live one, in order; and how many earlier ones that omits."""
    names = [name for name in state.missions if name.startswith("M-")]  # Not the planner's tasks.
    latest = set(islice(reversed(names), count))
    shown = [state.missions.read(name) for name in names if name in latest or name in state.live]
    return shown, len(names) - len(shown)


def runs_and_latest(state: State, count: int = 100) -> list[Mission]:
    """Every mission that worked in the owner's tree, and the latest of the others."""
    headings = state.missions.headings()
    runs = [each for each in headings[:-count] if each.kind == "run"]
    return [state.missions.read(each.id) for each in (*runs, *headings[-count:])]
