"""Writing files that others may be reading."""

import os
import tempfile
from pathlib import Path


def write_whole(path: Path, data: bytes, mode: int = 0o600) -> None:
    """A reader sees the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as partial:
        partial.write(data)
        os.fchmod(partial.fileno(), mode)
    Path(partial.name).replace(path)


def write_export(root: Path, name: str, data: bytes) -> Path:
    """Write below `.automata/`, into a folder that tells git to ignore it."""
    path = root / ".automata" / name
    if not (path.parent / ".gitignore").exists():
        write_whole(path.parent / ".gitignore", b"*\n")
    write_whole(path, data)
    return path
