"""The files of a project at one moment."""

import re
from collections.abc import Sequence
from typing import Protocol


class Tree(Protocol):
    """Paths are relative, with forward slashes."""

    def paths(self) -> Sequence[str]:
        """Every file. This may be slow, so it is asked for only when needed."""
        ...

    def read(self, path: str) -> bytes | None: ...


def text_of(tree: Tree, path: str) -> str:
    """A file's text. A missing file is empty."""
    text = (tree.read(path) or b"").decode("utf-8-sig", "backslashreplace")
    return re.sub(r"\r\n?", "\n", text)
