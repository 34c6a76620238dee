"""Reading files from a snapshot."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from toolkit.git.command import GitError
from toolkit.git.working_tree import WorkingTree

# How a blob of git-crypt, transcrypt and git-agecrypt begins.
ENCRYPTED = (b"\0GITCRYPT\0", b"U2FsdGVk", b"age-encryption.org/")
READS_BY_PATH = 500  # Past this, one listing costs less than asking git for files that it lacks.


class StoredTree:
    """The files of one snapshot, with those of the submodules that are checked out."""

    def __init__(self, working: WorkingTree, tree: str) -> None:
        self._working, self._git, self._tree = working, working.git, tree
        self._reads = 0

    @cached_property
    def _objects(self) -> dict[str, str]:
        return self._git.files(self._tree)

    @cached_property
    def _inner(self) -> dict[str, "StoredTree"]:
        found = {}
        for path, inner in self._working.submodules.items():
            if (pinned := self._git.entry(self._tree, path)) and inner.git.tip_of(pinned):
                found[path] = StoredTree(inner, pinned)
        return found

    def changes_to(self, other: str) -> dict[str, str]:
        found = self._git.top_changes(self._tree, other)
        for path in [path for path, how in found.items() if how == "M" and path in self._inner]:
            with suppress(GitError):  # The submodule may lack the other commit.
                inside = self._inner[path].changes_to(self._git.entry(other, path))
                found |= {f"{path}/{name}": how for name, how in inside.items()}
                del found[path]
        return found

    def paths(self) -> Sequence[str]:
        inside = (f"{top}/{path}" for top, tree in self._inner.items() for path in tree.paths())
        return [*self._objects, *inside]

    def read(self, path: str) -> bytes | None:
        """A file's bytes: as a checkout shows them, if git stores it encrypted."""
        for top, tree in self._inner.items():
            if path.startswith(f"{top}/"):
                return tree.read(path.removeprefix(f"{top}/"))
        if (stored := self._stored(path)) and stored.startswith(ENCRYPTED):
            return self._git.pipe("cat-file", "--filters", f"--path={path}", self._objects[path])
        return stored

    def is_encrypted(self, path: str) -> bool:
        return (self._stored(path) or b"").startswith(ENCRYPTED)

    def _stored(self, path: str) -> bytes | None:
        # `cat-file` takes one name a line and echoes a missing one, so odd names go by hash.
        plain = path.isascii() and path.isprintable() and " " not in path and path[:1] != "."
        self._reads += 1
        by_path = plain and self._reads <= READS_BY_PATH
        name = f"{self._tree}:{path}" if by_path else self._objects.get(path)
        return self._git.read_object(name) if name else None
