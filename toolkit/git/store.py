"""A repository's objects and refs. Nothing here looks at the working tree."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from toolkit.git.command import GitCommand, GitError


class Store(GitCommand):
    @cached_property
    def common_dir(self) -> Path:
        return (self.root / self.run("rev-parse", "--git-common-dir")).resolve()

    def refs(self, prefix: str) -> dict[str, str]:
        """The commit of each ref below a prefix that ends in a slash, by the rest of its name."""
        listing = self.run("for-each-ref", "--format=%(objectname) %(refname)", prefix)
        pairs = (line.split(" ") for line in listing.split("\n") if line)
        return {name.removeprefix(prefix): commit for commit, name in pairs}

    def set_refs(self, refs: Mapping[str, str | None]) -> None:
        """All or none of them. None deletes a ref."""
        lines = (f"update {ref} {to}\n" if to else f"delete {ref}\n" for ref, to in refs.items())
        self.pipe("update-ref", "--stdin", data=os.fsencode("".join(lines)))

    def keep(self, tree: str, ref: str) -> str:
        """Commit a tree under a ref, out of the reach of `git gc`."""
        commit = self.run("commit-tree", tree, "-m", f"Checkpoint {ref}")
        self.run("update-ref", ref, commit)
        return commit

    @contextmanager
    def scratch_index(self, tree: str | None = None) -> Iterator[Path]:
        """A temporary index that holds the tree, or nothing."""
        with tempfile.TemporaryDirectory(prefix="automata-index-") as scratch:
            index = Path(scratch, "index")
            if tree is not None:
                self.run("read-tree", tree, index=index)
            yield index

    def unpack(self, tree: str, folder: Path) -> None:
        """Write a tree's files into an empty folder."""
        with self.scratch_index(tree) as index:
            self.run("checkout-index", "--all", f"--prefix={folder}/", index=index)

    def tip_of(self, ref: str) -> str:
        """The commit that a ref names. Empty if there is no such commit."""
        return self.run("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}", tolerate=1)

    def holds(self, commit: str, other: str) -> bool:
        """Whether `other` is that commit or one of its ancestors."""
        return not self.run("rev-list", "-1", f"{commit}..{other}")

    def message_of(self, commit: str) -> str:
        return self.run("cat-file", "commit", commit).partition("\n\n")[2].strip()

    def subject_of(self, commit: str) -> str:
        return self.run("rev-list", "-1", "--no-commit-header", "--format=%s", commit)

    def tree_of(self, ref: str) -> str:
        asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{tree}}")
        if (tree := self.run(*asked, tolerate=1)).isalnum():  # A range gives two lines.
            return tree
        advice = "Give a branch, tag or commit." if self.tip_of("HEAD") else "Make a commit first."
        raise GitError(f"{ref!r} names no commit in {self.root}. {advice}")

    def entry(self, tree: str, path: str) -> str:
        return self.run("rev-parse", "--verify", "--quiet", f"{tree}:{path}", tolerate=1)

    def top_changes(self, before: str, after: str) -> dict[str, str]:
        """Each path that differs, as "A", "M" or "D". A submodule is one path."""
        if before == after:
            return {}
        every = ("-r", "-z", "--name-status", "--no-renames", "--ignore-submodules=none")
        listing = self.run("diff-tree", *every, before, after)
        fields = listing.split("\0")[:-1]
        pairs = zip(fields[::2], fields[1::2], strict=True)
        return {path: how.replace("T", "M") for how, path in pairs}

    def gitlinks(self, tree: str) -> list[str]:
        """The paths of its submodules."""
        listing = self.run("ls-tree", "-r", "-d", "-z", tree).split("\0")
        return [entry.split("\t", 1)[1] for entry in listing if entry.startswith("160000 ")]

    def files(self, tree: str) -> dict[str, str]:
        """The object of each path."""
        entries = self.run("ls-tree", "-r", "-z", tree).split("\0")[:-1]
        split = (entry.split("\t", 1) for entry in entries)
        return {path: about.split()[2] for about, path in split}
