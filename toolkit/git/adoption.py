"""Recognises landed work in a commit of the owner's that took it without its history.

A squash, a rebase and a cherry-pick all do that, and a review may have changed it on the way.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from toolkit.git.branches import merge
from toolkit.git.repository import Repository

TRAILER = re.compile(r"Automata-(?:Mission|Change): [^;\n]*;")
WORDS = re.compile(r"\w+|[^\w\s]")
COMMITS_MAX = 500  # The latest landed ones that are looked for.


class Patch(NamedTuple):
    """One file before and after a commit."""

    before: str
    after: str


def resembles(work: Mapping[str, Patch], taken: Mapping[str, Patch]) -> bool:
    """Whether, in the files that both change, `taken` has half the work's lines or all its words.

    Only what the work brings to a file counts, since any two changes to it share the rest.
    """
    added, removed, words = list[bool](), list[bool](), list[bool]()
    for path in work.keys() & taken.keys():
        before, after, theirs = (_lines(text) for text in (*work[path], taken[path].after))
        added += [line in theirs for line in after - before]
        removed += [line not in theirs for line in before - after]
        before, after, theirs = (_words(text) for text in (*work[path], taken[path].after))
        words += [word in theirs for word in after - before]
    lines = added or removed
    return (bool(lines) and 2 * sum(lines) >= len(lines)) or (bool(words) and all(words))


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n") if any(map(str.isalnum, line))}


def _words(text: str) -> set[str]:
    return set(WORDS.findall(text))


class Adoption:
    """The step from `since` to the owner's `commit`, seen from the land branch at `tip`."""

    def __init__(self, repository: Repository, tip: str, commit: str, since: str) -> None:
        self._git, self._tip, self._commit, self._since = repository, tip, commit, since
        self._changed = repository.top_changes(since, commit).keys()
        messages = repository.run("rev-list", "--format=%B", commit, f"^{tip}")
        self._named = set(TRAILER.findall(messages))

    def merged(self) -> tuple[str, list[str]]:
        """Like `merge`, but the owner's version of what the commit took replaces the landed one."""
        git = self._git
        tree, conflicts = merge(git, self._tip, self._commit, since=self._since)
        if not conflicts and not self._named:
            return tree, conflicts
        # The owner's changes are measured from the work as it was before they reviewed it.
        unreviewed = self._since
        for work, paths in self._taken(conflicts):
            applied, clashing = merge(git, unreviewed, work, since=f"{work}^")
            unreviewed = self._with_files(unreviewed, applied, paths - set(clashing))
        start = git.run("commit-tree", git.tree_of(unreviewed), "-m", "Before the review")
        reviewed = merge(git, self._tip, self._commit, since=start)
        return (tree, conflicts) if reviewed[1] else reviewed

    def _taken(self, conflicts: Collection[str]) -> list[tuple[str, set[str]]]:
        """The landed commits that were taken, oldest first, with the paths that this settles.

        One that the message names was taken whole. Any other may have been taken only in part.
        """
        git, taken = self._git, list[tuple[str, set[str]]]()
        waiting = git.top_changes(self._since, self._tip).keys()
        for work in self._landed():
            paths = git.top_changes(f"{work}^", work).keys() & waiting
            if not (shared := paths & self._changed):
                continue
            if self._named & set(TRAILER.findall(git.run("rev-list", "-1", "--format=%B", work))):
                taken.append((work, paths))
            elif (clashing := paths & set(conflicts)) and self._is_in_commit(work, shared, taken):
                taken.append((work, clashing))
        return [(work, self._still_on_branch(work, paths)) for work, paths in reversed(taken)]

    def _is_in_commit(
        self, work: str, paths: set[str], later: Sequence[tuple[str, set[str]]]
    ) -> bool:
        """Whether the owner's commit holds this work.

        It may show there, or have been rewritten by later work that was taken.
        """
        ours = self._edits(f"{work}^", work, paths)
        if resembles(ours, self._edits(self._since, self._commit, paths)):
            return True
        rewriting = [commit for commit, settled in later if settled & paths]
        return bool(rewriting) and not resembles(ours, self._edits(work, rewriting[0], paths))

    def _still_on_branch(self, work: str, paths: set[str]) -> set[str]:
        undone, built_on = merge(self._git, self._tip, f"{work}^", since=work)
        return paths & {*self._git.top_changes(self._tip, undone), *built_on}

    def _landed(self) -> Iterator[str]:
        """Newest first, back to where the branch last held nothing that the owner lacked."""
        git, asked = self._git, ("rev-list", "--first-parent", "--parents", f"-{COMMITS_MAX}")
        for line in git.run(*asked, self._tip, f"^{self._commit}").splitlines():
            commit, *parents = line.split()
            if len(parents) == 1:
                yield commit
            elif parents and git.tree_of(commit) == git.tree_of(parents[1]):
                return

    def _edits(self, before: str, after: str, paths: Collection[str]) -> dict[str, Patch]:
        trees = [self._git.tree(self._git.tree_of(commit)) for commit in (before, after)]
        return {
            path: Patch(*((tree.read(path) or b"").decode(errors="replace") for tree in trees))
            for path in paths
        }

    def _with_files(self, tree: str, source: str, paths: Collection[str]) -> str:
        entries = self._git.run("ls-tree", "-r", "-z", source).split("\0")[:-1]
        wanted = [entry for entry in entries if entry.split("\t", 1)[1] in paths]
        with self._git.scratch_index(tree) as index:
            run = self._git.run
            run("update-index", "--force-remove", "-z", "--stdin", index=index, paths=paths)
            run("update-index", "-z", "--index-info", index=index, paths=wanted)
            return run("write-tree", index=index)
