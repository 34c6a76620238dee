"""Noticing that the owner's checkout was moved to other commits while a mission worked in it."""

import re
from collections.abc import Iterator
from itertools import takewhile

from actors.checker.verification.work import Work
from actors.runtime.site import Site
from events.causes.doubts import Doubt, HeadMoved
from events.values import Head
from toolkit.errors import SetupError
from toolkit.git.repository import Repository

MOVES_MAX = 1000


def read_head(repository: Repository) -> Head:
    """Where the checkout is. Empty outside git, and before the first commit."""
    asked = ("rev-parse", "--revs-only", "HEAD", "--symbolic-full-name", "HEAD")
    commit, _, ref = repository.run(*asked).partition("\n")
    return Head(commit, ref.removeprefix("refs/heads/") if ref != "HEAD" else "")


def branch_in_file(repository: Repository) -> str:
    """The branch that `.git/HEAD` names, which takes no process to read. Empty if detached."""
    return (repository.git_dir / "HEAD").read_text().partition("ref: refs/heads/")[2].strip()


def store_tips(site: Site, repository: Repository) -> str:
    """A blob of every ref's commit, by which to tell older commits from the mission's own."""
    asked = ("for-each-ref", "--format=^%(objectname)", "refs/heads", "refs/remotes", "refs/tags")
    return site.store(repository.pipe(*asked))


def require_same_branch(work: Work, before: str, now: Head) -> None:
    """Raises if the checkout was switched to other work.

    `before` is the branch at the start of this check. A branch that the agent made is its own.
    """
    start, mission = work.baseline.head, work.mission.id
    if not start or now.commit == start.commit or (now.branch and now.branch == start.branch):
        return
    left = work.repository.tip_of(f"refs/heads/{before}") if before != now.branch else ""
    switched_just_now = left not in ("", now.commit)
    if switched_just_now or _holds_older_commits(work, start, now):
        raise SetupError(
            f"The checkout was moved from {start} to {now}, so a verdict would not be about the "
            f"work of {mission}. Switch back and run the goal again, or start afresh here after "
            f"`automata mission cancel {mission}`."
        )


def require_no_reset(work: Work, now: Head) -> None:
    """Raises if `git reset` has put the files of a commit from elsewhere in place of the work."""
    start, mission = work.baseline.head, work.mission.id
    if not start or now.commit == start.commit:
        return
    moves = _moves_since(work.repository, start)
    targets = {commit for commit, how in moves if how.startswith("reset:")}
    targets -= {commit for commit, how in moves if not _only_moves(how)}
    for commit in sorted(targets):
        differing = work.changes(start.commit, commit).keys()
        is_taken = differing.isdisjoint(work.since(commit))
        if is_taken and not differing.isdisjoint(work.since(work.baseline.tree)):
            raise SetupError(
                f"{now} was reset from {start.commit[:12]} to {commit[:12]}, so a verdict would "
                f"not be about the work of {mission}. Reset it back and run the goal again, or "
                f"start afresh here after `automata mission cancel {mission}`."
            )


def doubts_about_head(work: Work, now: Head) -> Iterator[Doubt]:
    start = work.baseline.head
    if not start or now.commit == start.commit:
        return
    if _holds_older_commits(work, start, now) or _holds_fetched_commits(work, start, now):
        yield HeadMoved(now)


def _moves_since(repository: Repository, start: Head) -> list[tuple[str, str]]:
    """Each commit that HEAD has been at since it last left `start`, and the reflog's words."""
    if not (repository.tip_of("HEAD") and repository.tip_of(start.commit)):
        return []
    asked = ("log", "--walk-reflogs", "--no-show-signature", f"-{MOVES_MAX}", "--format=%H %gs")
    entries = (line.partition(" ")[::2] for line in repository.run(*asked).splitlines())
    return list(takewhile(lambda entry: entry[0] != start.commit, entries))


def _only_moves(how: str) -> bool:
    """Whether the reflog's words are for a move to a commit that existed already."""
    return bool(re.search(r"^(?:reset|checkout):|: Fast-forward$|\((?:start|finish)\): ", how))


def _holds_fetched_commits(work: Work, start: Head, now: Head) -> bool:
    """Whether HEAD has gained a commit that a remote has, and that was not made here."""
    if not (moves := _moves_since(work.repository, start)):
        return False
    gained = ("rev-list", now.commit, f"^{start.commit}")
    local = work.repository.run(*gained, "--not", "--remotes").split()
    made = (commit for commit, how in moves if not _only_moves(how))
    return bool(set(work.repository.run(*gained).split()).difference(local, made))


def _holds_older_commits(work: Work, start: Head, now: Head) -> bool:
    """Whether HEAD has left its first commit behind, or gained one that existed already."""
    if not work.repository.tip_of(start.commit):  # The mission was imported from elsewhere.
        return False
    if not now.commit:
        return True

    def count(*revisions: str, less: bytes = b"") -> int:
        asked = ("rev-list", "--count", "--ignore-missing", *revisions, "--stdin")
        return int(work.repository.pipe(*asked, data=less))

    tips = work.site.blob(work.baseline.tips)
    gained = (now.commit, f"^{start.commit}")
    older = tips.exists() and count(*gained) != count(*gained, less=tips.read_bytes())
    return older or bool(count(start.commit, f"^{now.commit}"))
