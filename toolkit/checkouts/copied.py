"""Copying the owner's local files into a checkout, from which they never land."""

import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from toolkit.errors import SetupError
from toolkit.git.repository import Repository


def copy_ignored(main: Repository, tree: Repository, patterns: tuple[str, ...]) -> None:
    """The files of `copy_files`."""
    paths = to_copy(main.root, patterns)
    for path in paths:
        committed = (tree.root / path).is_file() and main.entry("HEAD", path)
        if committed and committed != main.run("hash-object", "--", path):
            raise SetupError(
                f"copy_files: {path} is committed, so a worktree has that version and not yours. "
                "Commit your change, or take the file out of git or out of copy_files."
            )
    copy_withheld(main, tree, paths)


def to_copy(root: Path, patterns: Iterable[str]) -> list[str]:
    """The files and folders in the owner's checkout that `copy_files` names."""
    return [str(path.relative_to(root)) for each in patterns for path in _matching(root, each)]


def copy_withheld(main: Repository, tree: Repository, paths: Collection[str]) -> None:
    """Files or folders, into a fresh checkout. None is overwritten, and no snapshot holds one."""

    def present(folder: str, names: list[str]) -> list[str]:
        there = tree.root / Path(folder).relative_to(main.root)
        return [name for name in names if _is_taken(there / name)]

    for path in paths:
        source, target = main.root / path, tree.root / path
        if not source.exists() or _is_taken(target):
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, target, symlinks=True, ignore=present, dirs_exist_ok=True)
        else:
            shutil.copy2(source, target)
    if paths:
        copied = tree.run("ls-files", "-z", "--others").split("\0")[:-1]
        tree.working.untracked.withheld.write(copied)


def _is_taken(target: Path) -> bool:
    return target.is_symlink() or target.is_file()


def _matching(root: Path, pattern: str) -> list[Path]:
    parts = Path(pattern).parts
    if not parts or Path(pattern).is_absolute() or ".." in parts:
        raise SetupError(f"copy_files: {pattern!r} must name a file or folder in the repository.")
    try:
        return [path for path in root.glob(pattern) if path != root / ".git"]
    except ValueError as error:
        raise SetupError(f"copy_files: {pattern!r} cannot be used. {error}.") from error
