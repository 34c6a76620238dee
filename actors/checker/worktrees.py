"""A worktree and a branch for each mission of the standing fleet."""

import shutil
import uuid
from itertools import count
from pathlib import Path

from actors.checker.branches import current_tip
from actors.git import Repository
from events.errors import SetupError
from events.settings import OWN_BRANCH
from projections.mission import Mission


def create(main: Repository, folder: Path, mission: Mission) -> tuple[str, str]:
    """Returns its branch and the commit that it starts from. What lay there before is kept."""
    start = current_tip(main, mission.settings.land_branch or OWN_BRANCH)
    if folder.exists():
        aside = folder.with_name(f"{folder.name}-old-{uuid.uuid4().hex[:6]}")
        folder.rename(aside)
        if (aside / ".git").is_file():
            main.run("worktree", "repair", str(aside), tolerate=128)
    names = (f"automata/{mission.id}" + (f"-{n}" if n > 1 else "") for n in count(1))
    branch = next(name for name in names if not main.tip_of(f"refs/heads/{name}"))
    # Forced twice, because git may still list a worktree at this path that is no longer there.
    main.run(
        "worktree", "add", "-f", "-f", "--quiet", "--no-track", "-b", branch, str(folder), start
    )
    return branch, start


def copy_ignored(main: Repository, tree: Repository, patterns: tuple[str, ...]) -> None:
    """Only what git ignores, or a `.env` would land with the mission's work."""
    before = tree.snapshot() if patterns else ""
    for pattern in patterns:
        if Path(pattern).is_absolute() or ".." in Path(pattern).parts:
            raise SetupError(f"copy_files: {pattern} must be a path inside the repository.")
        for source in main.root.glob(pattern):
            target = tree.root / source.relative_to(main.root)
            target.parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
            else:
                shutil.copy2(source, target)
    if before and (visible := tree.changes(before, tree.snapshot())):
        raise SetupError(
            f"copy_files: git does not ignore {next(iter(visible))}, so it would be committed. "
            "Add it to .gitignore and commit that."
        )


def remove(main: Repository, tree: Repository, branch: str, saved: str) -> None:
    """Only if it holds nothing beyond the tree that is saved."""
    if tree.snapshot() == saved:
        tree.close()
        shutil.rmtree(tree.root)
        shutil.rmtree(tree.git_dir)
        main.run("update-ref", "-d", f"refs/heads/{branch}")
