"""The digest, as the top of the first screen shows it."""

from automata.dashboard.review import possible_actions, retry_terms
from automata.dashboard.rows import Json, mission_row
from projections.state import State
from projections.text.digest import DEFAULT_SECONDS, DigestItem, digest_of
from projections.text.formatting import one_line

ITEMS_MAX = 100
LINE_CHARS = 400


def morning(state: State, now: float, running: bool) -> Json:
    """Requests have cards of their own, and a pause has the header."""
    digest = digest_of(state, now - DEFAULT_SECONDS, now=now, running=running)
    waiting = [item for item in digest.needs_you if item.id and item.id == item.mission]
    told = {item.mission for item in digest.needs_you if item.id}
    troubles = [item for item in digest.needs_you if not item.id and item.state != "paused"]

    def stopped(item: DigestItem) -> Json:
        mission = state.missions[item.mission]
        can = [name for name in possible_actions(state, mission, running) if name == "retry"]
        row = mission_row(state, mission, running) | {"test": mission.check_line}
        return {"mission": row, "can": can, "retry": retry_terms(state, mission)}

    def delivered(item: DigestItem) -> Json:
        *lines, _effort = item.lines  # The row has columns for that.
        notes = [one_line(line, LINE_CHARS) for line in lines]
        row = mission_row(state, state.missions[item.mission], running)
        return row | {"undone": "", "notes": notes}

    rest = [state.missions[item.mission] for item in digest.stopped if item.mission not in told]
    return {
        "summary": digest.summary,
        "needs": len(digest.needs_you),
        "troubles": troubles,
        "waiting": [stopped(item) for item in waiting[:ITEMS_MAX]],
        "delivered": [delivered(item) for item in digest.delivered[:ITEMS_MAX]],
        "stopped": [mission_row(state, mission, running) for mission in rest[:ITEMS_MAX]],
    }
