"""What has become of a mission's work since, and which missions wait for it."""

from typing import Literal

from events.owner import RolledBack
from projections.mission import Mission
from projections.state import State


def undone(state: State, mission: Mission) -> Literal["reverted", "rolled_back", ""]:
    if mission.delivery.reverted:
        return "reverted"
    return "rolled_back" if standing_rollback(state, mission) else ""


def is_standing(state: State, mission: Mission) -> bool:
    """Whether it passed, and nobody has undone its work or closed its pull request since."""
    is_rejected = undone(state, mission) or mission.pull.state == "closed"
    return mission.outcome == "passed" and not is_rejected


def standing_rollback(state: State, mission: Mission) -> RolledBack | None:
    """The latest rollback that took the mission's work away, if it has done none since.

    Runs share the owner's tree, so going back into one undoes the later ones too.
    """
    latest = mission.ended if mission.final else mission.turns.last_request
    for rollback in reversed(state.rollbacks):
        if not latest or rollback.seq < latest.seq:
            break
        target = state.missions[rollback.mission]
        is_later_run = target.kind == mission.kind == "run" and (
            target.queued.seq < mission.queued.seq and bool(mission.turns.checkpoints)
        )
        if target.id == mission.id or is_later_run:
            return rollback
    return None


def dependents(state: State, mission: Mission) -> list[Mission]:
    """The unfinished missions that cannot start without this one, directly or through another."""
    needed, found = {mission.id}, []
    for other in state.missions.unfinished():
        if needed.intersection(other.queued.depends_on):
            needed.add(other.id)
            found.append(other)
    return found


def stopped_dependency(state: State, mission: Mission) -> Mission | None:
    """A mission that ended without a pass, and that this one waits for, directly or not."""
    waited_for, seen = list(mission.queued.depends_on), set()
    while waited_for:
        other = state.missions[waited_for.pop(0)]
        if other.outcome not in (None, "passed"):
            return other
        if not other.ended and other.id not in seen:
            seen.add(other.id)
            waited_for += other.queued.depends_on
    return None
