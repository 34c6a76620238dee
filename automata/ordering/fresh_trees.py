"""A worktree holds only what is committed, so a check that works here may not start there."""

import json
import os
import shlex
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from actors.checker.conventions.usual_command import node_install_command, node_install_folder
from actors.git.repository import Repository
from automata.config.project_file import CONFIG
from automata.workspace import Workspace
from events.errors import SetupError
from events.settings import OWN_BRANCH, Settings
from projections.test_commands import simple_commands

ENVIRONMENTS = (".venv", "venv", "env")
DOTENVS = (".env", ".env.local", ".env.test", ".env.test.local")
NODE_MANAGERS = ("npm", "pnpm", "yarn")
RUN_A_FILE = (".", "source", "sh", "bash")


def require_check_in_worktree(workspace: Workspace, settings: Settings) -> None:
    if settings.prepare:
        return  # It may make anything. The first check tells, still before any spending.
    repository = Repository.open(workspace.root)
    for path in _needed(workspace, f"{settings.test}\n{settings.quick_test}"):
        copied = _is_copied(path, settings)
        tips = filter(None, map(repository.tip_of, ("HEAD", settings.land_branch or OWN_BRANCH)))
        if not copied and not any(repository.run("ls-tree", t, "--", str(path)) for t in tips):
            raise SetupError(
                f"The check needs {path}, which is not committed, so a mission's worktree would "
                f"lack it. {_remedy(workspace.root, path)}"
            )


def doubts_about_worktree(workspace: Workspace, settings: Settings) -> Iterator[str]:
    """What the tests may need, though the command does not show it."""
    folders = {Path(), workspace.folder.relative_to(workspace.root)}
    ignored = map(Path, Repository.open(workspace.root).ignored_files())
    lacking = [
        str(path)
        for path in ignored
        if path.parent in folders
        and path.name in DOTENVS
        and path.name not in settings.prepare
        and not _is_copied(path, settings)
    ]
    if lacking:
        wanted = json.dumps([*settings.copy_files, *lacking], ensure_ascii=False)
        yield (
            f"a mission's worktree will lack {', '.join(lacking)}. If the tests need that, set "
            f"copy_files = {wanted} in {CONFIG}."
        )
    if (workspace.root / ".gitmodules").exists() and "submodule" not in settings.prepare:
        yield (
            "submodules are empty in a mission's worktree. If the tests need them, have `prepare` "
            f"in {CONFIG} run `git submodule update --init --recursive`."
        )


def _is_copied(path: Path, settings: Settings) -> bool:
    return any(
        fnmatch(str(part), pattern.rstrip("/"))
        for part in (path, *path.parents)
        for pattern in settings.copy_files
    )


def _needed(workspace: Workspace, command: str) -> list[Path]:
    """The programs in the project that the command starts."""
    programs = []
    installed = node_install_folder(workspace.root, workspace.folder)
    packages = [os.path.relpath(installed / "node_modules", workspace.folder), "node_modules"]
    for words in simple_commands(command):
        first, second, *_ = [*(word for word in words if "=" not in word), "", ""]
        if first == "cd":
            break
        programs += packages if first in NODE_MANAGERS else []
        programs += [second] if first in RUN_A_FILE else [first] if "/" in first else []
    relative = (name for name in programs if name and not name.startswith("/"))
    paths = (Path(os.path.normpath(workspace.folder / name)) for name in relative)
    inside = (p for p in paths if p.is_relative_to(workspace.root) and os.path.lexists(p))
    return [path.relative_to(workspace.root) for path in inside]


def _remedy(root: Path, path: Path) -> str:
    made = (part for part in (path, *path.parents) if part.name in ("node_modules", *ENVIRONMENTS))
    if not (top := min(made, default=None)):
        return f"Commit it, or set `prepare` or `copy_files` in {CONFIG}."
    folder, name = root / top.parent, top.name
    if name == "node_modules":
        prepare = node_install_command(folder)
    else:
        # A copied or shared environment would import the owner's tree rather than the mission's.
        packages = "-r requirements.txt" if (folder / "requirements.txt").exists() else "-e ."
        prepare = f"python3 -m venv {name} && {name}/bin/pip install {packages} pytest"
    if folder != root:  # `prepare` runs at the top of the worktree.
        prepare = f"cd {shlex.quote(str(top.parent))} && {prepare}"
    return f"Set prepare = {json.dumps(prepare, ensure_ascii=False)}, or the like, in {CONFIG}."
