"""Reading files from a snapshot."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from actors.git.repository import Repository


class StoredTree:
    """The files of one snapshot."""

    def __init__(self, repository: "Repository", tree: str) -> None:
        self._repository, self._tree = repository, tree

    @cached_property
    def _objects(self) -> dict[str, str]:
        entries = self._repository.run("ls-tree", "-r", "-z", self._tree).split("\0")[:-1]
        split = (entry.split("\t", 1) for entry in entries)
        return {path: about.split()[2] for about, path in split}

    @cached_property
    def _inner(self) -> dict[str, "StoredTree"]:
        outer = self._repository
        pinned = {path: outer.entry(self._tree, path) for path in outer.working.submodules}
        there = (
            path
            for path in pinned
            if pinned[path] and outer.working.submodules[path].tip_of(pinned[path])
        )
        return {path: outer.working.submodules[path].tree(pinned[path]) for path in there}

    def paths(self) -> Sequence[str]:
        inside = (f"{top}/{path}" for top, tree in self._inner.items() for path in tree.paths())
        return [*self._objects, *inside]

    def read(self, path: str) -> bytes | None:
        for top, tree in self._inner.items():
            if path.startswith(f"{top}/"):
                return tree.read(path.removeprefix(f"{top}/"))
        # `cat-file` takes one name a line and echoes a missing one, so odd names go by hash.
        plain = path.isascii() and path.isprintable() and " " not in path and path[:1] != "."
        name = f"{self._tree}:{path}" if plain else self._objects.get(path)
        return self._repository.read_object(name) if name else None
