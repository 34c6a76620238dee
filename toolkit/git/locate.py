"""Finding the tree that a folder belongs to, without the cost of importing GitPython."""

import os
import shutil
import subprocess
from pathlib import Path

from toolkit.errors import SetupError


def nearest_root(folder: Path) -> Path:
    """The top of the checkout that holds the folder, or else the folder, without running git.

    An empty `.git`, as an agent's sandbox leaves one in /tmp, is no repository.
    """
    marks = (each / ".git" for each in (folder, *folder.parents))
    return next((git.parent for git in marks if git.is_file() or (git / "HEAD").exists()), folder)


def locate(folder: Path) -> tuple[Path, Path | None]:
    """The root of the folder's tree, and its git directory if a repository really holds it."""
    if not shutil.which("git"):
        raise SetupError("git is not on PATH. Install git 2.30 or later.")
    if not any((parent / ".git").exists() for parent in (folder, *folder.parents)):
        return folder, None
    asked = ["git", "rev-parse", "--show-toplevel", "--absolute-git-dir"]
    english = os.environ | {"LC_ALL": "C"}
    answer = subprocess.run(
        asked, cwd=folder, env=english, capture_output=True, errors="surrogateescape"
    )
    if answer.returncode and "not a git repository (or any" in answer.stderr:
        return folder, None  # Some `.git` above it is not a repository.
    if answer.returncode:
        raise SetupError(f"git cannot use the repository at {folder}: {answer.stderr.strip()}")
    root, git_dir = map(Path, answer.stdout.rstrip("\n").split("\n"))
    if root != folder and (root == Path.home().resolve() or _is_ignored(folder)):
        return folder, None  # A dotfiles repository, or one that would checkpoint none of it.
    return root, git_dir


def _is_ignored(folder: Path) -> bool:
    return subprocess.run(["git", "check-ignore", "-q", "."], cwd=folder).returncode == 0
