"""Keeping Python from testing the code from before an edit."""

import os
from collections.abc import Iterable
from pathlib import Path


def forget_compiled(root: Path, changed: Iterable[str]) -> None:
    """Delete the bytecode of these files.

    Python and pytest reuse it while the source has the same size and whole-second timestamp.
    """
    stems: dict[Path, set[str]] = {}
    prefix = os.environ.get("PYTHONPYCACHEPREFIX")
    for source in (root.resolve() / name for name in changed if name.endswith(".py")):
        stems.setdefault(source.parent / "__pycache__", set()).add(source.stem.partition(".")[0])
        if prefix:
            stems.setdefault(Path(prefix, *source.parent.parts[1:]), set()).add(source.stem)
    for cache, modules in stems.items():
        for bytecode in cache.glob("*.pyc"):
            if bytecode.name.partition(".")[0] in modules:
                bytecode.unlink(missing_ok=True)
