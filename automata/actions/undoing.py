"""Rolling a tree back to a checkpoint, in a way that can itself be undone."""

import uuid

from actors.git.trees import open_tree
from actors.owner import Owner, find_mission
from automata.workspace import Opened
from events.errors import SetupError
from events.owner import RolledBack
from projections.mission import Mission
from projections.state import State


def roll_back(
    opened: Opened, name: str | None, to: int | None, *, undo: bool = False
) -> tuple[RolledBack, dict[str, str]]:
    """Returns what was recorded, and how each path changed."""
    site, owner = opened.site, Owner(opened.site)
    with opened.lock("tree") as tree:
        free, state = tree.take(), owner.view.sync()
        if undo and (to is not None or name):
            raise SetupError("--undo takes neither --to nor --mission.")
        mission, to, target = _last_rollback(state) if undo else _checkpoint(state, name, to)
        at_work = state.missions.get(state.foreground) if mission.queued.in_place else mission
        busy = at_work and opened.fleet_is_up() and state.is_active(at_work)
        if busy or (mission.queued.in_place and not free):
            raise SetupError("A mission is at work in this tree. Stop it first.")
        repository = open_tree(site, mission)
        saved = repository.restore(target, site.ref(mission.id, f"undo-{uuid.uuid4().hex[:8]}"))
        done = RolledBack(mission.id, to, target, saved)
        owner.act(lambda _: [done])
    changes = repository.changes(saved, target)
    return done, {site.log.scrub(path): how for path, how in changes.items()}


def _last_rollback(state: State) -> tuple[Mission, None, str]:
    mission = state.missions[state.rollback.mission] if state.rollback else None
    if not mission or not mission.undos:
        raise SetupError("There is no rollback to undo.")
    return mission, None, mission.undos[-1]


def _checkpoint(state: State, name: str | None, to: int | None) -> tuple[Mission, int, str]:
    mission = find_mission(state, name) if name else state.missions.get(state.last_in_place)
    if not mission and state.missions:
        raise SetupError(
            "No `run` has worked in this tree. For a fleet's mission, give --mission ID."
        )
    if not mission or not mission.checkpoints:
        raise SetupError("There is no checkpoint yet: one is made before each turn of an agent.")
    rounds = sorted(mission.checkpoints)
    wanted = rounds[-1] if to is None else to or rounds[0]
    if wanted not in rounds:
        raise SetupError(f"{mission.id} has no round {to}. Give --to 0 to {rounds[-1]}.")
    return mission, wanted, mission.checkpoints[wanted]
