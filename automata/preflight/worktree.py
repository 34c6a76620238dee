"""What the owner is told, before anything is spent, about the worktree that a mission will get."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from actors.runtime.host_settings import needs_of
from automata.config.project_file import CONFIG
from automata.workspace import Workspace
from events.settings import OWN_BRANCH, Settings
from toolkit.checkouts import node
from toolkit.checkouts.plan import Plan, missing_tool, shown
from toolkit.checkouts.relocation import Relocation
from toolkit.checkouts.survey import Needs, Survey, manifests_in, words_of
from toolkit.conventions.command_trace import trace
from toolkit.errors import SetupError
from toolkit.git.repository import Repository
from toolkit.secrets.environment import without_secrets
from toolkit.shell.splitter import separated_commands

DOTENVS = (".env", ".env.local", ".env.test", ".env.test.local")
RUN_A_FILE = (".", "source", "sh", "bash")
OF_THE_SHELL = ("PWD", "OLDPWD", "DIRENV_DIR", "DIRENV_FILE")


def worktree_notes(workspace: Workspace, settings: Settings) -> list[str]:
    """How it will be set up, and what it may lack. Raises if the check cannot work in one."""
    plan = _plan(workspace, settings)
    _require_check(workspace, plan, settings.land_branch)
    chosen = [f"Prepare: {steps}"] if (steps := _preparation(plan)) else []
    return [
        *chosen,
        *(f"Note: {doubt}" for doubt in _doubts(workspace, plan, settings.land_branch)),
    ]


def require_check_in_worktree(workspace: Workspace, settings: Settings) -> None:
    _require_check(workspace, _plan(workspace, settings), settings.land_branch)


def _require_check(workspace: Workspace, plan: Plan, branch: str) -> None:
    _require_no_way_back(workspace, plan, branch)
    if plan.survey.needs.prepare:
        return  # It may make anything. The first check tells, still before any spending.
    survey, named = plan.survey, [Path(word).name for word in words_of(plan.survey.command)]
    runs_node = any(re.fullmatch(node.PROGRAMS, name) for name in named)
    for install in plan.installs:
        # A project that the owner has not installed either may well run without.
        needed = install.makes and runs_node and node.is_installed(survey, install.folder)
        if install.tool and not survey.which(install.tool) and (needed or install.tool in named):
            raise SetupError(f"{missing_tool(install)} Install it, or set `prepare` in {CONFIG}.")
    for path in _programs(workspace, survey.command):
        if not _is_provided(path, workspace, plan, branch):
            raise SetupError(
                f"The check needs {path}, which is not committed, so a mission's worktree would "
                f"lack it. Commit it, or set `prepare` or `copy_files` in {CONFIG}."
            )


def _require_no_way_back(workspace: Workspace, plan: Plan, branch: str) -> None:
    """Raise if one of the check's scripts names the owner's checkout.

    Paths in the check are rewritten for a worktree. Those in its scripts are not.
    """
    words = (word for call in trace(plan.survey.command, workspace.folder) for word in call.words)
    for path in _inside(workspace, words):
        if _is_committed(path, workspace, plan, branch) or any(
            map(path.is_relative_to, plan.python.venvs)
        ):
            raise SetupError(
                f"A script that the check runs names {workspace.root / path}, so a mission's "
                "worktree would test your checkout and not its own work. Make that path relative."
            )


def _preparation(plan: Plan) -> str:
    """How a worktree will be set up, in words. Empty if it needs nothing."""
    python = plan.python
    venvs = (python.venvs.get(place) for place in python.used or filter(None, [python.active]))
    origins = dict.fromkeys(venv.origin.prefix for venv in venvs if venv and venv.borrows)
    steps = [f"a venv of its own that also imports the packages in {each}" for each in origins]
    steps += ["its submodules"] if (plan.survey.root / ".gitmodules").exists() else []
    steps += map(shown, plan.installs)
    chosen = steps and not plan.survey.needs.prepare
    return "; ".join(steps) + (" (from the project's files; `prepare` overrides it)" * bool(chosen))


def _doubts(workspace: Workspace, plan: Plan, branch: str) -> Iterator[str]:
    """What the tests may need, though the command does not show it."""
    needs, folders = plan.survey.needs, {Path(), plan.survey.folder}
    ignored = map(Path, Repository.open(workspace.root).ignored_files())
    dotenvs = [path for path in ignored if path.parent in folders and path.name in DOTENVS]
    lacking = [
        str(path)
        for path in dict.fromkeys([*dotenvs, *_named_by_variables(workspace)])
        if path.name not in needs.prepare and not _is_provided(path, workspace, plan, branch)
    ]
    if lacking:
        wanted = json.dumps([*needs.copy_files, *lacking], ensure_ascii=False)
        yield (
            f"a mission's worktree will lack {', '.join(lacking)}. If the tests need that, set "
            f"copy_files = {wanted} in {CONFIG}."
        )
    for install in plan.installs:
        if install.tool and not plan.survey.which(install.tool):
            yield f"{install.tool} is not on PATH, so `{shown(install)}` will not run."


def _plan(workspace: Workspace, settings: Settings) -> Plan:
    root, folder = workspace.root, workspace.folder.relative_to(workspace.root)
    manifests = manifests_in(Repository.open(root))
    return Plan.of(
        Survey(root, root, folder, manifests, needs_of(settings), without_secrets(os.environ))
    )


def _is_provided(path: Path, workspace: Workspace, plan: Plan, branch: str) -> bool:
    needs = plan.survey.needs
    made = [*plan.python.venvs, *plan.python.moves.values()]
    made += [*filter(None, (install.makes for install in plan.installs))]
    if any(path.is_relative_to(folder) for folder in made) or _is_copied(path, needs):
        return True
    if "node_modules" in path.parts and any(each.name == "node_modules" for each in made):
        return True  # A workspace's install fills its packages' folders too.
    return _is_committed(path, workspace, plan, branch)


def _is_committed(path: Path, workspace: Workspace, plan: Plan, branch: str) -> bool:
    repository = Repository.open(workspace.root)
    tips = filter(None, map(repository.tip_of, ("HEAD", branch or OWN_BRANCH)))
    return any(repository.run("ls-tree", tip, "--", str(path)) for tip in tips)


def _is_copied(path: Path, needs: Needs) -> bool:
    return any(
        fnmatch(str(part), pattern.rstrip("/"))
        for part in (path, *path.parents)
        for pattern in needs.copy_files
    )


def _programs(workspace: Workspace, command: str) -> list[Path]:
    """The programs in the project that the command starts."""
    programs = []
    for words, _ in separated_commands(command):
        first, second, *_ = [*(word for word in words if "=" not in word), "", ""]
        if first == "cd":
            break
        programs += [second] if first in RUN_A_FILE else [first] if "/" in first else []
    relative = (name for name in programs if name and not name.startswith("/"))
    paths = (Path(os.path.normpath(workspace.folder / name)) for name in relative)
    inside = (p for p in paths if p.is_relative_to(workspace.root) and os.path.lexists(p))
    return [path.relative_to(workspace.root) for path in inside]


def _named_by_variables(workspace: Workspace) -> Iterator[Path]:
    """The files in the owner's checkout that a worktree's variables will look for in its own."""
    given = {name: value for name, value in os.environ.items() if name not in OF_THE_SHELL}
    values = (given[name] for name in given if Relocation.is_moved(name))
    return (path for path in _inside(workspace, values) if os.path.lexists(workspace.root / path))


def _inside(workspace: Workspace, texts: Iterable[str]) -> Iterator[Path]:
    """The paths in the owner's checkout that they name in full, from its root."""
    marking = Relocation({str(workspace.root): "\0"})
    for text in texts:
        yield from map(Path, re.findall("\0/*([^:\0]*)", marking.text(text)))
