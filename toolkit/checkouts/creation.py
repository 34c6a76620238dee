"""Adding a git worktree."""

from pathlib import Path

from toolkit.git.repository import Repository

# Filters that look for their keys in a worktree's own git directory, where a new one has none.
KEY_FOLDERS = ("git-crypt", "crypt", "git-agecrypt")


def add_worktree(main: Repository, folder: Path, start: str, *options: str) -> None:
    """Checks out `start` at `folder`. `options` are those of `git worktree add`."""
    keys = [main.git_dir / name for name in KEY_FOLDERS if (main.git_dir / name).is_dir()]
    empty = ["--no-checkout"] if keys else []
    main.run("worktree", "add", "--quiet", *empty, *options, str(folder), start)
    if keys:
        tree = main.worktree(folder)
        for key in keys:
            (tree.git_dir / key.name).symlink_to(key.resolve())
        tree.run("reset", "--quiet", "--hard", "--no-recurse-submodules")
