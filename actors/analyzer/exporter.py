"""Keeping the files under `.automata/` up to date, and rewriting only those that have changed."""

from pathlib import Path

from projections.state import State
from projections.text.exports import exports
from toolkit.files import write_export


class Exporter:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._hashes: dict[str, int] = {}  # Of each file as it was last written.
        self._opinions = 0  # In the record as it was last written.

    @property
    def names(self) -> list[str]:
        return list(self._hashes)

    def export(self, state: State) -> None:
        if not self._root.is_dir():
            return
        if not all((self._root / ".automata" / name).exists() for name in self._hashes):
            self._hashes, self._opinions = {}, 0
        opinions = len(state.effectiveness.packed)
        # The record of second opinions has no greatest size, and it only ever grows.
        for name, content in exports(state, opinions=opinions != self._opinions).items():
            if self._hashes.get(name) != hash(content):
                write_export(self._root, name, content)
                self._hashes[name] = hash(content)
        self._opinions = opinions
