"""The history of `.automata/state/`, as commits on a branch that holds nothing else."""

import contextlib
import tempfile
from pathlib import Path

from actors.runtime.git.trees import open_root
from actors.runtime.site import Site
from projections.state import State
from toolkit.git.repository import Repository

BRANCH = "refs/heads/automata/state"


def milestone(state: State) -> object:
    """A value that changes when something is queued, ends or is judged, but not with a call."""
    statuses = [each.status for each in state.improvements.latest.values()]
    ends = [result.seq for result in state.health.results[-1:]]
    return dict(state.counts), ends, len(state.live), len(state.purpose.revisions), statuses


def commit_state(site: Site, exported: list[str], seq: int) -> None:
    """Commit the exported state files to their own branch.

    `exported` are files below `.automata/`. The user's index and tree are not touched.
    """
    names = [name.removeprefix("state/") for name in exported if name.startswith("state/")]
    with contextlib.closing(open_root(site)) as main, tempfile.TemporaryDirectory() as scratch:
        folder = Repository(site.root / ".automata/state", main.git_dir)
        index = Path(scratch, "index")
        folder.run("update-index", "--add", "-z", "--stdin", index=index, paths=names)
        tree, tip = folder.run("write-tree", index=index), main.tip_of(BRANCH)
        if tip and main.tree_of(tip) == tree:
            return
        parent = ("-p", tip) if tip else ()
        commit = main.run("commit-tree", tree, *parent, "-m", f"The state at event {seq}")
        main.run("update-ref", BRANCH, commit, tip)
