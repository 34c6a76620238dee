"""Keeping a land branch that Automata made current with its base, the owner's branch."""

from typing import NamedTuple

from events.settings import OWN_BRANCH
from events.values import Lag
from toolkit.git.adoption import Adoption
from toolkit.git.authorship import commit_signed_if_possible, commits_made
from toolkit.git.branch_move import recover
from toolkit.git.branches import fast_forward, merge
from toolkit.git.command import GitError
from toolkit.git.repository import Repository

FOLLOWS = "branch.{}.automata-follows"
TAKEN = "refs/automata/followed/{}"  # The owner's commit that the branch last took in.
OUR_TRAILER = "^Automata-\\(Mission\\|Change\\): "
PATHS_MAX = 500  # A command line has a limit.
CONFLICTS_MAX = 10


class Progress(NamedTuple):
    """How far the branch can follow its base."""

    tip: str  # What the branch would be.
    taken: str  # The latest of the base's commits that this holds. Empty if there is no new one.
    conflicts: tuple[str, ...] = ()  # Why it goes no further.


def current_tip(repository: Repository, branch: str) -> str:
    """Make the branch if need be, and take in what the owner has committed since."""
    recover(repository)
    if not (tip := repository.tip_of(f"refs/heads/{branch}")):
        if not repository.tip_of("HEAD"):
            raise GitError(f"{repository.root} has no commit to start from. Make one first.")
        follow_head(repository, branch)  # First, or a kill would leave it following nothing.
        repository.run("branch", "--no-track", "--end-of-options", branch, "HEAD")
        tip = repository.tip_of(f"refs/heads/{branch}")
    base, theirs = _base_of(repository, branch)
    if not theirs:
        return tip
    if base != repository.run("config", FOLLOWS.format(branch)):
        repository.run("config", FOLLOWS.format(branch), base)
    taken = repository.tip_of(TAKEN.format(branch))
    progress = _follow(repository, tip, base, theirs, taken)
    if progress.tip not in (tip, theirs):
        tree, message = repository.tree_of(progress.tip), f"Merge branch '{_short(base)}'"
        merged = commit_signed_if_possible(repository, tree, (tip, progress.taken), message)
        progress = progress._replace(tip=merged)
    try:
        if progress.tip != tip and not repository.holds(progress.tip, tip):
            repository.run("branch", "--force", "--no-track", "--end-of-options", branch, theirs)
        elif progress.tip != tip:
            fast_forward(repository, branch, progress.tip)
    except GitError:
        return tip  # A checkout is in the way. `lag` says so, and the next call tries again.
    if progress.taken not in ("", taken):
        repository.run("update-ref", TAKEN.format(branch), progress.taken)
    return progress.tip


def follow_head(repository: Repository, branch: str) -> None:
    owners = repository.run("rev-parse", "--symbolic-full-name", "HEAD")
    repository.run("config", FOLLOWS.format(branch), owners)
    repository.run("update-ref", "-d", TAKEN.format(branch))


def lag(repository: Repository, branch: str) -> Lag | None:
    """What the branch lacks of its base, if anything. It changes nothing."""
    base, theirs = _base_of(repository, branch)
    tip, taken = map(repository.tip_of, (f"refs/heads/{branch}", TAKEN.format(branch)))
    if not tip or theirs in ("", taken):
        return None
    progress = _follow(repository, tip, base, theirs, taken)
    if progress.tip == tip and not progress.conflicts:
        return None
    return Lag(branch, _short(base), progress.conflicts[:CONFLICTS_MAX])


def describe_base(repository: Repository, branch: str) -> str:
    """What a mission that is queued now would start from, for the owner."""
    branch = branch or OWN_BRANCH
    here = _short(repository.run("symbolic-ref", "--quiet", "HEAD", tolerate=1)) or "HEAD"
    if not repository.tip_of(f"refs/heads/{branch}"):
        when = "if that is checked out when the first mission starts"
        return f"Base: {here}, {when}. Work lands on {branch}."
    if not (base := _short(_base_of(repository, branch)[0])):
        return f"Base: {branch}, where work lands."
    text = f"Base: {base}, with the work that has landed on {branch}."
    if here not in (base, branch):
        text += f" Your commits on {here} are not in it."
    behind = lag(repository, branch)
    return f"{text}\nNote: {behind}" if behind and behind.conflicts else text


def _short(ref: str) -> str:
    return ref.removeprefix("refs/heads/")


def _base_of(repository: Repository, branch: str) -> tuple[str, str]:
    """The owner's branch and its commit. One that is gone gives way to the one checked out."""
    base = repository.run("config", FOLLOWS.format(branch), tolerate=1)
    if not base:
        return "", ""
    if base != "HEAD" and (theirs := repository.tip_of(base)):
        return base, theirs
    base = repository.run("symbolic-ref", "--quiet", "HEAD", tolerate=1)
    if base in ("", f"refs/heads/{branch}") or base.startswith("refs/heads/automata/"):
        return "", ""
    return base, repository.tip_of(base)


def _follow(repository: Repository, tip: str, base: str, theirs: str, taken: str) -> Progress:
    rewritten = taken not in ("", theirs) and _is_rewritten(repository, tip, theirs, taken)
    if rewritten and tip == taken:  # It holds nothing but commits that the owner has dropped.
        return Progress(theirs, theirs)
    shared = repository.run("merge-base", tip, theirs, tolerate=1)
    if not rewritten and shared in (tip, theirs):
        return Progress(theirs if shared == tip else tip, theirs)
    if not shared and not rewritten:
        return Progress(tip, "", ("the whole history",))
    # From the commit last taken in, or what an amend or a rebase removed would come back.
    merged, reached, conflicts = _merge_in_turn(repository, tip, theirs, taken if rewritten else "")
    if not reached:
        return Progress(tip, "", conflicts)
    made = ("commit-tree", f"{merged}^{{tree}}", "-p", tip, "-p", reached, "-m", f"Merge {base}")
    return Progress(repository.run(*made), reached, conflicts)


def _merge_in_turn(repository: Repository, tip: str, theirs: str, since: str) -> Progress:
    """Commit by commit, since one merge of them all cannot see work that came and went.

    A commit that conflicts is passed over, because a later one may settle it.
    """
    progress, tried = Progress(tip, ""), ""
    while tried != theirs:
        rewritten_from = "" if progress.taken else since
        start = rewritten_from or repository.run("merge-base", progress.tip, theirs)
        tried = _next_commit(repository, progress.tip, theirs, start, tried)
        step = _merge_one(repository, progress, tried, rewritten_from)
        before = repository.tip_of(f"{tried}^") if step.conflicts else ""
        if before and not progress.conflicts and not repository.holds(progress.tip, before):
            nearly = _merge_one(repository, progress, before, rewritten_from)
            step = nearly._replace(conflicts=step.conflicts)
        progress = step
    return progress


def _merge_one(repository: Repository, progress: Progress, commit: str, since: str) -> Progress:
    ours = progress.tip
    starts = since or repository.run("merge-base", "--all", ours, commit, tolerate=1)
    if len(starts.split()) == 1:
        tree, conflicts = Adoption(repository, ours, commit, starts).merged()
    elif starts:  # Each has merged the other, which git knows how to measure.
        tree, conflicts = merge(repository, ours, commit)
    else:  # It is from before the two histories met.
        return progress
    if conflicts:
        return progress._replace(conflicts=tuple(conflicts))
    merged = repository.run("commit-tree", tree, "-p", ours, "-p", commit, "-m", "Merge")
    return Progress(merged, commit)


def _next_commit(repository: Repository, ours: str, theirs: str, start: str, tried: str) -> str:
    """The base's first after `tried` that touches a file with landed work, or else its last."""
    paths = list(repository.top_changes(start, ours))
    if not paths:
        return theirs
    known = [f"^{commit}" for commit in (ours, tried) if commit]
    asked = ("rev-list", "--first-parent", "--reverse", theirs, *known, "--")
    found = repository.run(*asked, *(paths if len(paths) <= PATHS_MAX else ()))
    return found.partition("\n")[0] or theirs


def _is_rewritten(repository: Repository, tip: str, theirs: str, taken: str) -> bool:
    """Whether the owner dropped commits that the branch holds, none of them landed work."""
    if repository.holds(theirs, taken) or not repository.holds(tip, taken):
        return False
    # A copy that the owner made has the trailer too, but it is theirs.
    dropped = ("rev-list", f"--grep={OUR_TRAILER}", f"{theirs}..{taken}")
    if repository.run(*dropped, "--committer=<automata@localhost>"):
        return False
    return commits_made(repository).isdisjoint(repository.run(*dropped).split())
