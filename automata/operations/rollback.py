"""Rolling a tree back to a checkpoint, in a way that can itself be undone."""

import uuid
from typing import NamedTuple

from actors.runtime.git.trees import open_tree
from actors.runtime.owner import Owner, find_mission
from automata.workspace import Opened
from events.owner import RolledBack
from projections.mission import Mission
from projections.state import State
from toolkit.errors import SetupError

# What a rollback did to a path, by git's letter for the change.
VERBS = {"A": "restored", "M": "reverted", "D": "removed"}


class Target(NamedTuple):
    mission: Mission
    round: int | None  # None for the tree from before the last rollback.
    commit: str


class RollbackResult(NamedTuple):
    recorded: RolledBack
    changes: dict[str, str]  # Git's letter for each path.
    uncovered: list[str]  # What it left as it was, since no checkpoint holds it.


def roll_back(
    opened: Opened, name: str | None, to: int | None, *, undo: bool = False, interface: str = "cli"
) -> RollbackResult:
    if undo and (to is not None or name is not None):
        raise SetupError("--undo takes neither --to nor --mission.")
    site, owner = opened.site, Owner(opened.site, interface)
    with opened.lock("tree") as tree:
        tree_is_free, state = tree.take(), owner.view.sync()
        target = _last_rollback(state) if undo else _checkpoint(state, name, to)
        mission = target.mission
        if _is_worked_on(opened, state, mission) or (mission.kind == "run" and not tree_is_free):
            raise SetupError("A mission is at work in this tree. Stop it first.")
        _require_tree(opened, mission)
        repository = open_tree(site, mission)
        undo_ref = site.ref(mission.id, f"undo-{uuid.uuid4().hex[:8]}")
        saved = repository.restore(target.commit, undo_ref)
        done = RolledBack(mission.id, target.round, target.commit, saved)
        owner.act(lambda _: [done])
    changes = repository.changes(saved, target.commit)
    uncovered = list(map(site.log.scrub, repository.working.selection.uncovered()))
    return RollbackResult(
        done, {site.log.scrub(path): how for path, how in changes.items()}, uncovered
    )


def _is_worked_on(opened: Opened, state: State, mission: Mission) -> bool:
    """Whether a mission is at work in this mission's tree.

    In the owner's, it may be a later one.
    """
    holder = state.missions.get(state.foreground) if mission.kind == "run" else mission
    return holder is not None and opened.fleet_is_up() and state.is_active(holder)


def _require_tree(opened: Opened, mission: Mission) -> None:
    if opened.site.tree(mission).is_dir():
        return
    if mission.delivery.landed:
        raise SetupError(
            f"{mission.id} has landed, and its worktree is gone. "
            f"`automata mission revert {mission.id}` undoes it."
        )
    raise SetupError(
        f"{mission.id} has no worktree on this host. Roll it back where it last worked, "
        "or once `automata start` has made the worktree again."
    )


def _last_rollback(state: State) -> Target:
    mission = state.missions[state.rollback.mission] if state.rollback else None
    if not mission or not mission.turns.undos:
        raise SetupError("There is no rollback to undo. Leave --undo out to make one.")
    return Target(mission, None, mission.turns.undos[-1])


def _checkpoint(state: State, name: str | None, to: int | None) -> Target:
    mission = state.missions.get(state.last_in_place) if name is None else find_mission(state, name)
    if not mission and state.missions:
        raise SetupError(
            "No `run` has worked in this tree. For a fleet's mission, give --mission ID."
        )
    if not mission or not mission.turns.checkpoints:
        raise SetupError("There is no checkpoint yet: one is made before each turn of an agent.")
    rounds = sorted(mission.turns.checkpoints)
    wanted = rounds[-1] if to is None else to
    if wanted == 0:  # Before any work, which without a plan is round 1.
        wanted = rounds[0]
    if wanted not in rounds:
        raise SetupError(f"{mission.id} has no round {to}. Give --to 0 to {rounds[-1]}.")
    return Target(mission, wanted, mission.turns.checkpoints[wanted])
