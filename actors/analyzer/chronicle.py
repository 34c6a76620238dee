"""The history of `.automata/state/`, as commits on a branch that holds nothing else."""

import contextlib
import tempfile
from pathlib import Path

from actors.git.repository import Repository
from actors.git.trees import open_root
from actors.site import Site

BRANCH = "refs/heads/automata/state"


def commit_state(site: Site, names: list[str], seq: int) -> None:
    """`names` are the files below `.automata/state/`. No index and no working tree is touched."""
    with contextlib.closing(open_root(site)) as main, tempfile.TemporaryDirectory() as scratch:
        folder, index = Repository(site.root / ".automata/state", main.git_dir), Path(scratch, "i")
        folder.run("update-index", "--add", "-z", "--stdin", index=index, paths=names)
        tree, tip = folder.run("write-tree", index=index), main.tip_of(BRANCH)
        if tip and main.tree_of(tip) == tree:
            return
        parent = ("-p", tip) if tip else ()
        commit = main.run("commit-tree", tree, *parent, "-m", f"The state at event {seq}")
        main.run("update-ref", BRANCH, commit, tip)
