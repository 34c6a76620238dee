"""Draft commits: merges that work starts from, and that are made for real when it is delivered.

So nothing is signed before the work has passed, and no commit with an open conflict is published.
"""

from collections.abc import Callable, Sequence

from toolkit.git.branches import edited_tree, merge
from toolkit.git.repository import Repository

KEPT, FOLDED = "Automata-Draft: kept", "Automata-Draft: folded"
Commit = Callable[[str, Sequence[str], str], str]  # Of a tree, with parents and a message.


def draft(
    repository: Repository, tree: str, parents: Sequence[str], message: str, *, clashed: bool
) -> str:
    """One that `clashed` is folded into the work's own commit, which settles the conflict."""
    folded = clashed or repository.message_of(parents[0]).endswith(FOLDED)
    listed = (word for parent in parents for word in ("-p", parent))
    mark = FOLDED if folded else KEPT
    return repository.run("commit-tree", tree, *listed, "-m", message, "-m", mark)


def joined(repository: Repository, ours: str, theirs: str, message: str) -> str:
    """A commit that holds both. Where they conflict, it has their side."""
    if repository.holds(ours, theirs):
        return ours
    if repository.holds(theirs, ours):
        return theirs
    tree, conflicts = merge(repository, ours, theirs)
    tree = with_their_side(repository, tree, conflicts, theirs)
    return draft(repository, tree, (ours, theirs), message, clashed=bool(conflicts))


def with_their_side(repository: Repository, tree: str, paths: Sequence[str], theirs: str) -> str:
    if not paths:
        return tree
    files, links = repository.files(theirs), repository.gitlinks(theirs)
    return edited_tree(repository, tree, {path: files.get(path) for path in paths}, links)


def last_real(repository: Repository, commit: str) -> str:
    """The commit itself, or the first below it that is no draft."""
    while repository.message_of(commit).endswith((KEPT, FOLDED)):
        commit = repository.tip_of(f"{commit}^")
    return commit


def made_real(repository: Repository, start: str, commit: Commit) -> list[str]:
    """The parents for work that began at `start`."""
    message, _, mark = repository.message_of(start).rpartition("\n")
    if mark not in (KEPT, FOLDED):
        return [start]
    first, *others = repository.run("rev-parse", f"{start}^@").split()
    parents = [*made_real(repository, first, commit), *others]
    return parents if mark == FOLDED else [commit(repository.tree_of(start), parents, message)]
