"""Copying the owner's ignored files into a checkout."""

import shutil
from pathlib import Path

from actors.git.repository import Repository
from events.errors import SetupError


def copy_ignored(main: Repository, tree: Repository, patterns: tuple[str, ...]) -> None:
    """Only what git ignores, or a `.env` would land with the mission's work."""
    for pattern in patterns:
        for source in _matching(main.root, pattern):
            target = tree.root / source.relative_to(main.root)
            target.parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
            else:
                shutil.copy2(source, target)
    # By the project's own rules, since the agent may run `git add -A`.
    asked = ("ls-files", "-z", "--others", "--modified", "--exclude-standard")
    if patterns and (visible := tree.run(*asked).partition("\0")[0]):
        raise SetupError(
            f"copy_files: git does not ignore {visible}, so it would be committed. "
            "Add it to .gitignore and commit that."
        )


def _matching(root: Path, pattern: str) -> list[Path]:
    parts = Path(pattern).parts
    if not parts or Path(pattern).is_absolute() or ".." in parts:
        raise SetupError(f"copy_files: {pattern!r} must name a file or folder in the repository.")
    try:
        return [path for path in root.glob(pattern) if path != root / ".git"]
    except ValueError as error:
        raise SetupError(f"copy_files: {pattern!r} cannot be used. {error}.") from error
