"""A worktree holds only what is committed, so a check that works here may not start there."""

import os
from fnmatch import fnmatch
from pathlib import Path

from actors.git.repository import Repository
from automata.config.project_file import CONFIG
from automata.workspace import Workspace
from events.errors import SetupError
from events.settings import OWN_BRANCH, Settings
from projections.test_commands import simple_commands

ENVIRONMENTS = (".venv", "venv", "env")
NODE_MANAGERS = ("npm", "pnpm", "yarn")
RUN_A_FILE = (".", "source", "sh", "bash")


def require_check_in_worktree(workspace: Workspace, settings: Settings) -> None:
    if settings.prepare:
        return  # It may make anything. The first check tells, still before any spending.
    repository = Repository.open(workspace.root)
    for path in _needed(workspace, f"{settings.test}\n{settings.quick_test}"):
        copied = any(
            fnmatch(str(part), pattern.rstrip("/"))
            for part in (path, *path.parents)
            for pattern in settings.copy_files
        )
        tips = filter(None, map(repository.tip_of, ("HEAD", settings.land_branch or OWN_BRANCH)))
        if not copied and not any(repository.run("ls-tree", t, "--", str(path)) for t in tips):
            raise SetupError(
                f"The check needs {path}, which is not committed, so a mission's worktree would "
                f"lack it. {_remedy(workspace.root, path)}"
            )


def _needed(workspace: Workspace, command: str) -> list[Path]:
    """The programs in the project that the command starts."""
    programs = []
    for words in simple_commands(command):
        first, second, *_ = [*(word for word in words if "=" not in word), "", ""]
        if first == "cd":
            break
        programs += ["node_modules"] if first in NODE_MANAGERS else []
        programs += [second] if first in RUN_A_FILE else [first] if "/" in first else []
    relative = (name for name in programs if name and not name.startswith("/"))
    paths = (Path(os.path.normpath(workspace.folder / name)) for name in relative)
    inside = (p for p in paths if p.is_relative_to(workspace.root) and os.path.lexists(p))
    return [path.relative_to(workspace.root) for path in inside]


def _remedy(root: Path, path: Path) -> str:
    top = path.parts[0]
    if top == "node_modules":
        return f'Set prepare = "npm ci", or the like, in {CONFIG}.'
    if top not in ENVIRONMENTS:
        return f"Commit it, or set `prepare` or `copy_files` in {CONFIG}."
    # A copied or shared environment would import the owner's tree rather than the mission's.
    packages = "-r requirements.txt" if (root / "requirements.txt").exists() else "-e ."
    prepare = f"python3 -m venv {top} && {top}/bin/pip install {packages} pytest"
    return f'Set prepare = "{prepare}", or the like, in {CONFIG}.'
