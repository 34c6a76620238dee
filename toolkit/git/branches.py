"""Making trees and moving a branch, without disturbing the work in any checkout of it."""

from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path

from toolkit.git.branch_move import move_checked_out
from toolkit.git.command import GitError
from toolkit.git.encrypted import merge_encrypted
from toolkit.git.repository import Repository


def merge(repository: Repository, ours: str, theirs: str, since: str = "") -> tuple[str, list[str]]:
    """The merged tree, with markers in the conflicted paths. No working tree is touched.

    With `since`, each side's change is measured from that commit, whatever their history says.
    """
    if since:
        ours, theirs = (
            repository.run("commit-tree", f"{side}^{{tree}}", "-p", since, "-m", "One side")
            for side in (ours, theirs)
        )
    asked = ("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
    tree, *conflicts = repository.run(*asked, tolerate=1).rstrip("\0").split("\0")
    if not tree:
        raise GitError(f"git could not merge {theirs[:12]} into {ours[:12]}.")
    return merge_encrypted(repository, ours, theirs, tree, conflicts)


def edited_tree(
    repository: Repository,
    tree: str,
    files: Mapping[str, str | None],
    gitlinks: Collection[str] = (),
) -> str:
    """The tree with these blobs as plain files, or commits at `gitlinks`. None removes one."""
    with repository.scratch_index(tree) as index:
        run = partial(repository.run, index=index)
        removed = [path for path, blob in files.items() if not blob]
        run("update-index", "--force-remove", "-z", "--stdin", paths=removed)
        for path, blob in files.items():
            if blob:
                mode = "160000" if path in gitlinks else "100644"
                run("update-index", "--add", "--cacheinfo", mode, blob, path)
        return run("write-tree")


def fast_forward(repository: Repository, branch: str, commit: str) -> None:
    """Raises if the branch has moved elsewhere, or if uncommitted work is in the way."""
    if folder := checkout_of(repository, branch):
        move_checked_out(Repository.open(folder), branch, commit)
    else:  # Unlike `update-ref`, this refuses a branch that is being rebased.
        quiet = ("--quiet", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
        repository.run("fetch", *quiet, "--no-tags", ".", f"{commit}:refs/heads/{branch}")


def checkout_of(repository: Repository, branch: str) -> Path | None:
    for entry in repository.run("worktree", "list", "--porcelain", "-z").split("\0\0"):
        lines = entry.split("\0")
        folder = Path(lines[0].removeprefix("worktree "))
        if f"branch refs/heads/{branch}" in lines and folder.is_dir():
            return folder
    return None
