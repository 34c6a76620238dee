"""Keeping a land branch that Automata made current with the owner's branch."""

from actors.checker.landing.branches import fast_forward, merge
from actors.git.command import GitError
from actors.git.repository import Repository

FOLLOWS = "branch.{}.automata-follows"
TAKEN = "refs/automata/followed/{}"  # The owner's commit that the branch last took in.
OUR_TRAILER = "^Automata-\\(Mission\\|Change\\): "


def current_tip(repository: Repository, branch: str) -> str:
    """Make the branch if need be, and take in what the owner has committed since."""
    if not (tip := repository.tip_of(f"refs/heads/{branch}")):
        if not repository.tip_of("HEAD"):
            raise GitError(f"{repository.root} has no commit to start from. Make one first.")
        repository.run("branch", "--no-track", "--end-of-options", branch, "HEAD")
        follow_head(repository, branch)
        tip = repository.tip_of(f"refs/heads/{branch}")
    followed, theirs = _followed(repository, branch)
    if not theirs:
        return tip
    taken = repository.tip_of(TAKEN.format(branch))
    try:
        tip = _take_in(repository, branch, tip, followed, theirs, taken)
    except GitError:
        return tip  # A conflict, or work in the way of a checkout. The next call tries again.
    if theirs != taken:
        repository.run("update-ref", TAKEN.format(branch), theirs)
    return tip


def follow_head(repository: Repository, branch: str) -> None:
    owners = repository.run("rev-parse", "--symbolic-full-name", "HEAD")
    repository.run("config", FOLLOWS.format(branch), owners)
    repository.run("update-ref", "-d", TAKEN.format(branch))


def lag(repository: Repository, branch: str) -> str:
    """After `current_tip`: what the owner must do for it to be current, if anything."""
    followed, theirs = _followed(repository, branch)
    if not theirs or theirs == repository.tip_of(TAKEN.format(branch)):
        return ""
    name = followed.removeprefix("refs/heads/")
    return (
        f"{branch} cannot take in your latest commits on {name}, so missions work without them. "
        f"Run `git merge {branch}` on {name} and settle any conflict."
    )


def _followed(repository: Repository, branch: str) -> tuple[str, str]:
    """The owner's branch and its commit. One that is gone gives way to the one checked out."""
    followed = repository.run("config", FOLLOWS.format(branch), tolerate=1)
    if not followed:
        return "", ""
    if followed != "HEAD" and (theirs := repository.tip_of(followed)):
        return followed, theirs
    followed = repository.run("symbolic-ref", "--quiet", "HEAD", tolerate=1)
    if followed in ("", f"refs/heads/{branch}") or followed.startswith("refs/heads/automata/"):
        return "", ""
    repository.run("config", FOLLOWS.format(branch), followed)
    return followed, repository.tip_of(followed)


def _take_in(
    repository: Repository, branch: str, tip: str, followed: str, theirs: str, taken: str
) -> str:
    rewritten = taken not in ("", theirs) and _is_rewritten(repository, tip, theirs, taken)
    if rewritten and tip == taken:  # It holds nothing but commits that the owner has dropped.
        repository.run("branch", "--force", "--no-track", "--end-of-options", branch, theirs)
        return theirs
    shared = repository.run("merge-base", tip, theirs, tolerate=1)
    if shared == theirs and not rewritten:
        return tip
    if shared != tip:
        # From the commit last taken in, or what an amend or a rebase removed would come back.
        tree, conflicts = merge(repository, tip, theirs, since=taken if rewritten else "")
        if conflicts:
            raise GitError(f"{followed} conflicts with {branch}.")
        parents = ("-p", tip, "-p", theirs)
        theirs = repository.run("commit-tree", tree, *parents, "-m", f"Merge {followed}")
    fast_forward(repository, branch, theirs)
    return theirs


def _is_rewritten(repository: Repository, tip: str, theirs: str, taken: str) -> bool:
    """Whether the owner dropped commits that the branch holds, none of them landed work."""

    def first(*asked: str) -> str:
        return repository.run("rev-list", "-1", *asked)

    dropped = f"{theirs}..{taken}"
    return bool(first(dropped)) and not (
        first(f"{tip}..{taken}") or first(f"--grep={OUR_TRAILER}", dropped)
    )
