"""A worktree and a branch for each mission of the standing fleet."""

import shutil
import uuid
from itertools import count
from pathlib import Path

from actors.runtime.git.trees import ONTO, later_ref, ready_note
from actors.runtime.site import Site
from projections.mission import Mission
from toolkit.checkouts.agent_files import add_agent_files
from toolkit.checkouts.creation import add_worktree
from toolkit.checkouts.trash import throw_away
from toolkit.errors import SetupError
from toolkit.files import write_whole
from toolkit.git.command import GitError
from toolkit.git.repository import Repository


def create(main: Repository, folder: Path, mission: Mission, start: str) -> str:
    """Make a mission's worktree, and return its branch.

    What lay there is kept under another name.
    """
    old = f"-old-{uuid.uuid4().hex[:6]}"
    if folder.exists() and not _discard_if_unused(main, folder, start):
        aside = folder.with_name(folder.name + old)
        folder.rename(aside)
        if (aside / ".git").is_file():
            main.run("worktree", "repair", str(aside), tolerate=128)
    names = (f"automata/{mission.id}" + (f"-{n}" if n > 1 else "") for n in count(1))
    branch = mission.delivery.branch if mission.checks.last else ""
    if branch and main.tip_of(f"refs/heads/{branch}"):
        main.run("branch", "--move", branch, branch + old)
    branch = branch or next(name for name in names if not main.tip_of(f"refs/heads/{name}"))
    # Git may still list a worktree at this path that is no longer there.
    main.run("worktree", "remove", "-f", "-f", str(folder), tolerate=128)
    add_worktree(main, folder, start, "--no-track", "-b", branch)
    add_agent_files(main, main.worktree(folder))
    return branch


def _discard_if_unused(main: Repository, folder: Path, start: str) -> bool:
    """Delete a worktree that holds no work, as after a failed `prepare`. True if it was deleted."""
    try:
        tree = main.worktree(folder)
        branch = tree.run("symbolic-ref", "HEAD")
        ours = branch.startswith(f"refs/heads/automata/{folder.name}")
        if not ours or not tree.holds(start, "HEAD"):
            return False
        # Git locks a worktree while it adds it, and writes the index when the files are there.
        half_made = (tree.git_dir / "locked").exists() and not (tree.git_dir / "index").exists()
        if not half_made and tree.snapshot() != tree.tree_of("HEAD"):
            return False
        _delete(main, tree, branch)
    except (GitError, OSError):
        return False
    return True


def _delete(main: Repository, tree: Repository, branch: str) -> None:
    throw_away(tree.root)
    shutil.rmtree(tree.git_dir)
    main.run("update-ref", "-d", branch)


def latest_work(site: Site, main: Repository, mission: Mission) -> str:
    for needed in (mission.delivery.onto, mission.checks.checkpoint):
        if not main.tip_of(needed):
            raise SetupError(
                f"{mission.id} needs the commit {needed[:12]}, which {main.root} lacks. Pull, or "
                f"import an export that holds the checkpoints; then `automata mission retry`."
            )
    return main.tip_of(later_ref(site, mission)) or mission.checks.checkpoint


def take_merge(site: Site, tree: Repository, mission: Mission) -> None:
    """Move the worktree to the work as the landing queue merged it. Safe to repeat."""
    tree.restore(
        mission.checks.checkpoint, site.ref(mission.id, f"{mission.effect.step}-before-merge")
    )
    tree.run("symbolic-ref", "HEAD", f"refs/heads/{mission.delivery.branch}")
    tree.run("reset", "--quiet", "--mixed", mission.delivery.onto)
    tree.track_all_of(mission.checks.checkpoint)


def note_ready(site: Site, tree: Repository, mission: Mission, onto: str) -> None:
    tree.run("update-ref", site.ref(mission.id, f"{mission.effect.step}{ONTO}"), onto)
    write_whole(ready_note(site, mission), onto.encode())


def is_spent(site: Site, main: Repository, mission: Mission) -> bool:
    """Whether a landed mission's worktree holds nothing beyond its last checkpoint."""
    try:
        return main.worktree(site.tree(mission)).snapshot() == main.tree_of(
            mission.checks.checkpoint
        )
    except (GitError, OSError):
        return False


def remove(site: Site, main: Repository, mission: Mission) -> bool:
    """Delete a landed mission's worktree, unless it holds more than landed.

    True if it was deleted.
    """
    if not is_spent(site, main, mission):
        return False
    try:
        _delete(main, main.worktree(site.tree(mission)), f"refs/heads/{mission.delivery.branch}")
        ready_note(site, mission).unlink(missing_ok=True)
    except (GitError, OSError):
        return False
    return True
