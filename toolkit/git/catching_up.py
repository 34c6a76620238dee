"""Merging others' commits into uncommitted work, without touching any working tree."""

from dataclasses import dataclass, replace

from toolkit.git import drafts
from toolkit.git.branches import merge
from toolkit.git.repository import Repository


@dataclass(frozen=True)
class Position:
    """A tree of work, and the commit that it stands on."""

    main: Repository
    onto: str
    tree: str
    tests: str  # The tree whose tests may not be weakened.
    conflicts: tuple[str, ...] = ()

    def conflicts_with(self, theirs: str) -> bool:
        return not self.main.holds(self.onto, theirs) and bool(self._merged(self.tree, theirs)[1])

    def merged_with(self, theirs: str, onto: str) -> "Position":
        """With that commit merged in. `onto` is a commit that holds it and the old one."""
        work, tests = self._merged(self.tree, theirs), self._merged(self.tests, theirs)
        return self._on(onto, theirs, work, tests)

    def rebased(self, since: str, onto: str) -> "Position":
        """The change since that commit, made on another, even if history was rewritten between."""
        work, tests = (merge(self.main, each, onto, since) for each in (self.tree, self.tests))
        return self._on(onto, onto, work, tests)

    def _merged(self, tree: str, theirs: str) -> tuple[str, list[str]]:
        ours = self.main.run("commit-tree", f"{tree}^{{tree}}", "-p", self.onto, "-m", "Work")
        return merge(self.main, ours, theirs)

    def _on(
        self, onto: str, theirs: str, work: tuple[str, list[str]], tests: tuple[str, list[str]]
    ) -> "Position":
        return replace(
            self,
            onto=onto,
            tree=work[0],
            tests=drafts.with_their_side(self.main, *tests, theirs),
            conflicts=tuple(dict.fromkeys((*self.conflicts, *work[1]))),
        )
