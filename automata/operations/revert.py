"""Undoing a landed mission, or an improvement, with a new commit."""

from actors.runtime.git.base_branch import current_tip
from actors.runtime.git.trees import open_root
from actors.runtime.owner import Owner, find_mission
from automata.workspace import Opened
from events.causes.planning import UndoneByOwner
from events.checks import DeliveredBranch
from events.owner import MissionReverted
from events.purpose import TrialJudged
from projections.mission import Mission
from projections.state import State
from toolkit.errors import SetupError
from toolkit.git.authorship import commit_signed_if_possible
from toolkit.git.branches import fast_forward, merge
from toolkit.git.repository import Repository


def revert_mission(opened: Opened, name: str, interface: str = "cli") -> str:
    """Undo a landed mission with a new commit, and return what to tell the owner."""
    owner = Owner(opened.site, interface)
    mission = find_mission(owner.view.sync(), name)
    if mission.id in owner.view.state.improvements.latest:
        owner.act(lambda state: [_rejection(state, mission.id)])
        later = "" if opened.fleet_is_up() else " at the next `automata start`"
        return f"{mission.id} is being undone{later}."
    if mission.delivery.reverted:
        raise SetupError(f"{mission.id} has been reverted already.")
    if not mission.delivery.landed:
        raise SetupError(f"{mission.id} landed nothing. For a `run`, see `automata rollback`.")
    if own := mission.delivery.delivered:
        raise SetupError(_how_to_reject(mission.id, own))
    commit = _revert(open_root(opened.site), mission)
    owner.act(lambda _: [MissionReverted(mission.id, commit)])
    return f"Reverted on {mission.delivery.landed.branch} as {commit[:12]}."


def _how_to_reject(name: str, own: DeliveredBranch) -> str:
    close = "close its pull request and " if own.pushed else ""
    return (
        f"{name} landed nowhere: its work is on its own branch, {own.branch}, so nothing was "
        f"changed. To reject it, {close}run `git branch -D {own.branch}`. "
        f"If you have merged it, use `git revert` on {own.base}."
    )


def _rejection(state: State, name: str) -> TrialJudged:
    """The event that rejects an improvement.

    The checker undoes an improvement once its trial is judged against it.
    """
    improvement = state.improvements.latest[name]
    if not improvement.in_force:
        raise SetupError(
            f"{name} is not in force: it is {improvement.status}. "
            "`automata purpose --history` lists the improvements."
        )
    for later in state.improvements.latest.values():
        if (
            later.in_force
            and later.target == improvement.target
            and later.since > improvement.since
        ):
            raise SetupError(f"{later.id} has changed the {later.target} since. Revert that first.")
    return TrialJudged(name, keep=False, reason=UndoneByOwner())


def _revert(main: Repository, mission: Mission) -> str:
    """A new commit that undoes a landed mission."""
    assert mission.delivery.landed
    branch, commit = mission.delivery.landed.branch, mission.delivery.landed.commit
    tip = current_tip(main, branch)
    tree, conflicts = merge(main, main.tree_of(f"{commit}^"), tip, since=commit)
    if conflicts:
        raise SetupError(
            f"Later work builds on {mission.id} in {', '.join(conflicts)}, so nothing was changed. "
            f"Run `git revert {commit[:12]}` on {branch} and settle the conflict."
        )
    if tree == main.tree_of(tip):
        raise SetupError(f"{branch} no longer holds the change of {mission.id}: nothing to undo.")
    subject = main.subject_of(commit)
    message = f'Revert "{subject}"\n\nThis reverts commit {commit}.'
    undo = commit_signed_if_possible(main, tree, [tip], message)
    fast_forward(main, branch, undo)
    return undo
