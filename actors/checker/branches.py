"""The branch that missions land on. It only ever moves forward."""

from pathlib import Path

from actors.git import GitError, Repository

FOLLOWS = "branch.{}.automata-follows"


def merge(repository: Repository, ours: str, theirs: str) -> tuple[str, list[str]]:
    """The merged tree, with markers in the conflicted paths. No working tree is touched."""
    asked = ("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
    tree, *conflicts = repository.run(*asked, tolerate=1).rstrip("\0").split("\0")
    if not tree:
        raise GitError(f"git could not merge {theirs[:12]} into {ours[:12]}.")
    return tree, conflicts


def current_tip(repository: Repository, branch: str) -> str:
    """Make the branch if need be. One that Automata made is kept current with the owner's."""
    if not repository.tip_of(f"refs/heads/{branch}"):
        if not repository.tip_of("HEAD"):
            raise GitError(f"{repository.root} has no commit to start from. Make one first.")
        follow_head(repository, branch)
        repository.run("branch", "--no-track", "--end-of-options", branch, "HEAD")
    tip = repository.tip_of(f"refs/heads/{branch}")
    followed = repository.run("config", FOLLOWS.format(branch), tolerate=1)
    theirs = repository.tip_of(followed) if followed else ""
    shared = repository.run("merge-base", tip, theirs, tolerate=1) if theirs else ""
    if not shared or shared == theirs:
        return tip
    if shared != tip:
        tree, conflicts = merge(repository, tip, theirs)
        if conflicts:
            return tip  # The owner meets the conflict when merging, and is the one to settle it.
        parents = ("-p", tip, "-p", theirs)
        theirs = repository.run("commit-tree", tree, *parents, "-m", f"Merge {followed}")
    try:
        fast_forward(repository, branch, theirs)
    except GitError:
        return tip  # It is checked out, with work in the way. The next call tries again.
    return theirs


def follow_head(repository: Repository, branch: str) -> None:
    owners = repository.run("rev-parse", "--symbolic-full-name", "HEAD")
    repository.run("config", FOLLOWS.format(branch), owners)


def fast_forward(repository: Repository, branch: str, commit: str) -> None:
    """Raises if the branch has moved elsewhere, or if uncommitted work is in the way."""
    if folder := _checkout_of(repository, branch):
        careful = ("--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
        Repository.open(folder).run("merge", "--quiet", *careful, commit)
    else:  # Unlike `update-ref`, this refuses a branch that is being rebased.
        quiet = ("--quiet", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
        repository.run("fetch", *quiet, "--no-tags", ".", f"{commit}:refs/heads/{branch}")


def _checkout_of(repository: Repository, branch: str) -> Path | None:
    for entry in repository.run("worktree", "list", "--porcelain", "-z").split("\0\0"):
        lines = entry.split("\0")
        folder = Path(lines[0].removeprefix("worktree "))
        if f"branch refs/heads/{branch}" in lines and folder.is_dir():
            return folder
    return None
