"""The work of a turn that was stopped or killed, which no check has made a checkpoint of."""

from contextlib import closing, suppress

from actors.runtime.git.trees import keep_later_edits, later_ref, open_root, open_tree, ready_note
from actors.runtime.site import Site
from projections.mission import Mission
from projections.state import State
from toolkit.git.command import GitError
from toolkit.git.repository import Repository

HEAD_WAS = "HEAD:"


def keep_stopped_tree(site: Site, state: State, mission: Mission) -> None:
    """Note how a mission that did not pass left the owner's tree. Later edits are not its own."""
    if mission.id != state.last_in_place or mission.outcome == "passed":
        return
    with suppress(GitError), closing(open_root(site)) as main:
        if not main.tip_of(ref := _stopped_ref(site, mission)):
            note = ("-m", f"Checkpoint {ref}", "-m", HEAD_WAS + main.tip_of("HEAD"))
            main.run("update-ref", ref, main.run("commit-tree", main.snapshot(), *note))


def keep_killed_run(site: Site, state: State) -> None:
    """A `run` that was killed in a turn could not keep its work. Call it while no `run` is up."""
    last = state.missions.get(state.last_in_place)
    if last and last.turns.turn_since_check and not last.final:
        keep_stopped_tree(site, state, last)


def head_when_stopped(site: Site, main: Repository, mission: Mission) -> str:
    """The commit that was checked out when the mission stopped. Empty if it is not known."""
    stopped = main.tip_of(_stopped_ref(site, mission))
    return stopped and main.run("cat-file", "commit", stopped).rpartition(HEAD_WAS)[2].strip()


def keep_unchecked_work(site: Site, state: State, mission: Mission) -> None:
    """Bring `work_so_far` up to date with the mission's tree, if that is here and still its own."""
    if (
        mission.outcome == "passed"
        or mission.lease.host != site.host
        or not mission.checks.checkpoint
    ):
        return
    if mission.kind == "run":
        is_own = (
            mission.id == state.last_in_place
            and mission.turns.turn_since_check
            and not mission.final
        )
        is_own = is_own and not open_root(site).tip_of(_stopped_ref(site, mission))
    else:  # After a merge, the worktree lags behind the latest checkpoint until the next check.
        note = ready_note(site, mission)
        is_own = note.exists() and note.read_text() == mission.delivery.onto
    if is_own:
        with suppress(GitError), closing(open_tree(site, mission)) as tree:
            keep_later_edits(site, tree, mission)


def work_so_far(site: Site, main: Repository, mission: Mission) -> str:
    """The latest commit that was kept of the mission's tree. Empty if it has not begun."""
    if not mission.checks.checkpoint or mission.outcome == "passed":
        return mission.checks.checkpoint
    stopped = main.tip_of(_stopped_ref(site, mission)) if mission.turns.turn_since_check else ""
    return stopped or main.tip_of(later_ref(site, mission)) or mission.checks.checkpoint


def _stopped_ref(site: Site, mission: Mission) -> str:
    return site.ref(mission.id, f"{mission.effect.step}-stopped")
