"""Copying the owner's local files into a checkout, from which they never land."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from actors.git.repository import Repository
from events.errors import SetupError


def copy_ignored(main: Repository, tree: Repository, patterns: tuple[str, ...]) -> None:
    """Only what git ignores: a file that is merely uncommitted is the owner's work."""
    sources = [source for pattern in patterns for source in _matching(main.root, pattern)]
    if not sources:
        return
    asked = ("ls-files", "-z", "--others", "--modified", "--exclude-standard")
    before = set(tree.run(*asked).split("\0"))
    _copy(main, tree, sources)
    if visible := set(tree.run(*asked).split("\0")) - before:
        raise SetupError(
            f"copy_files: git does not ignore {min(visible)}, so it would be committed. "
            "Add it to .gitignore and commit that."
        )


def copy_withheld(main: Repository, tree: Repository, paths: Iterable[str]) -> None:
    """Files or folders by their paths from the root, ignored or not. Nothing is overwritten."""
    sources = (source for path in paths for source in _files_at(main.root / path))
    lacking = [s for s in sources if not os.path.lexists(tree.root / s.relative_to(main.root))]
    if lacking:
        _copy(main, tree, lacking)


def _files_at(path: Path) -> list[Path]:
    return [each for each in (path, *path.rglob("*")) if each.is_file()]


def _copy(main: Repository, tree: Repository, sources: Iterable[Path]) -> None:
    """Into a fresh checkout, where every untracked file is a copy. No snapshot will hold one."""
    for source in sources:
        target = tree.root / source.relative_to(main.root)
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
        else:
            shutil.copy2(source, target)
    tree.working.untracked.withheld.write(tree.run("ls-files", "-z", "--others").split("\0")[:-1])


def _matching(root: Path, pattern: str) -> list[Path]:
    parts = Path(pattern).parts
    if not parts or Path(pattern).is_absolute() or ".." in parts:
        raise SetupError(f"copy_files: {pattern!r} must name a file or folder in the repository.")
    try:
        return [path for path in root.glob(pattern) if path != root / ".git"]
    except ValueError as error:
        raise SetupError(f"copy_files: {pattern!r} cannot be used. {error}.") from error
