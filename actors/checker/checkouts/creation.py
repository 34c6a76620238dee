"""Adding a git worktree."""

from pathlib import Path

from actors.git.repository import Repository


def add_worktree(main: Repository, folder: Path, start: str, *options: str) -> None:
    """Checks out `start` at `folder`. `options` are those of `git worktree add`."""
    main.run("worktree", "add", "--quiet", *options, str(folder), start)
