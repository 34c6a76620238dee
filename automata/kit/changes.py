"""Changes to a project's files, planned in full before any is made."""

import os
import shutil
from pathlib import Path

from msgspec import Struct

from toolkit.errors import SetupError


class Write(Struct, frozen=True):
    path: Path
    content: bytes
    why: str = ""


class Symlink(Struct, frozen=True):
    path: Path
    target: Path
    why: str = ""


class MakeFolder(Struct, frozen=True):
    path: Path
    why: str = ""


class Remove(Struct, frozen=True):
    path: Path
    why: str = ""


FileChange = Write | Symlink | MakeFolder | Remove


def existing_bytes(path: Path) -> bytes:
    """A file's content.

    Empty if the file is absent. One that cannot be read must not pass for absent.
    """
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}. Nothing was changed.") from error


def apply(change: FileChange) -> None:
    try:
        match change:
            case Write(path, content):
                _replace(Path(os.path.realpath(path)), content)
            case Symlink(path, target):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.unlink(missing_ok=True)
                path.symlink_to(target)
            case MakeFolder(path):
                path.mkdir(exist_ok=True)
            case Remove(path):
                path.unlink()
    except OSError as error:
        raise SetupError(
            f"cannot change {change.path}: {error.strerror}. Fix that, and run this again."
        ) from error


def _replace(path: Path, content: bytes) -> None:
    """Write a file in one step, because a running Claude Code reloads changed settings."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
