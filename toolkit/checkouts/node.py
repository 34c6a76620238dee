"""The installs of a checkout's JavaScript projects."""

import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from toolkit.checkouts.node_builds import node_builds
from toolkit.checkouts.python.overlays import remove
from toolkit.checkouts.survey import Install, Survey, nearest, table
from toolkit.shell.runners import NODE_LOCKS

PROGRAMS = r"node|npm|npx|pnpm|pnpx|yarn|bunx?|corepack|jest|vitest|mocha|ava|turbo|nx|tsc|tsx"
# With a lock file and without. Neither changes or adds one, which would pass for the agent's work.
_INSTALLS = {
    "npm": ("npm ci", "npm install --no-package-lock"),
    "pnpm": ("pnpm install --frozen-lockfile", "pnpm install --no-lockfile"),
    "yarn": ("yarn install --frozen-lockfile", "yarn install --no-lockfile"),
    "berry": ("yarn install --immutable", "yarn install --no-immutable"),
    "bun": ("bun install --frozen-lockfile", "bun install --no-save"),
}
_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies", "workspaces")


def node_installs(survey: Survey) -> Iterator[Install]:
    """The installs for the projects that the check reaches or the owner has installed."""
    packages = survey.folders_with("package.json")
    reached = survey.reached(packages) if survey.runs(PROGRAMS) else []
    # A package finds the modules of the folders above it too.
    reached += [above for each in reached for above in each.parents if above in packages]
    needed = {_top(survey, packages, each) for each in reached}
    installed = {_top(survey, packages, each) for each in packages if is_installed(survey, each)}
    for folder in sorted(needed | installed):
        install = _install(survey, folder, packages)
        if install and (folder in needed or survey.which(install.tool)):
            yield install
        if folder in needed:
            members = (each for each in packages if _top(survey, packages, each) == folder)
            contents = {each: _package(survey, each) for each in members}
            yield from node_builds(survey, folder, install.tool if install else "npm", contents)


def is_installed(survey: Survey, folder: Path) -> bool:
    """Whether the owner's checkout has the project's packages installed."""
    return any((survey.owners / folder / name).exists() for name in ("node_modules", ".pnp.cjs"))


def copy_modules(survey: Survey, top: Path) -> bool:
    """The owner's, for a project and its packages. Links to those packages are relative."""
    packages = survey.folders_with("package.json")
    inside = {top, *(each for each in packages if _top(survey, packages, each) == top)}
    owned = [each for each in inside if (survey.owners / each / "node_modules").is_dir()]
    for modules in (each / "node_modules" for each in owned):
        remove(survey.root / modules)
        shutil.copytree(survey.owners / modules, survey.root / modules, symlinks=True)
    return bool(owned)


def _top(survey: Survey, packages: list[Path], folder: Path) -> Path:
    """The top of the folder's workspace, from which its packages are installed."""
    if folder in survey.folders_with(*NODE_LOCKS):
        return folder
    workspaces = survey.folders_with("pnpm-workspace.yaml")
    above = (each for each in folder.parents if each in packages or each in workspaces)
    tops = [each for each in above if each in workspaces or "workspaces" in _package(survey, each)]
    return nearest([*tops, *workspaces], folder) or folder


def _install(survey: Survey, folder: Path, packages: list[Path]) -> Install | None:
    package, names = _package(survey, folder), {p.name for p in _manifests(survey, folder)}
    is_workspace = "pnpm-workspace.yaml" in names
    if not is_workspace and not any(package.get(key) for key in _DEPENDENCIES):
        return None
    modules = folder / "node_modules"
    inside = [
        p for each in packages if each.is_relative_to(folder) for p in _manifests(survey, each)
    ]
    copied = (survey.owners / modules) in _copied(survey)
    if copied and not survey.differs(inside):
        return None
    locked = [tool for lock, tool in NODE_LOCKS.items() if lock in names]
    declared, _, version = str(package.get("packageManager", "")).partition("@")
    named = [tool for tool in ("pnpm", "yarn", "bun", "npm") if survey.runs(tool)]
    usable = [tool for tool in locked if tool in named] + list(filter(survey.which, locked))
    choices = (declared, *usable, *locked, "pnpm" if is_workspace else "", *named, "npm")
    tool = next(choice for choice in choices if choice in NODE_LOCKS.values())
    is_berry = tool == "yarn" and (
        "\n__metadata:" in survey.read(folder / "yarn.lock")
        or (tool not in locked and (".yarnrc.yml" in names or version[:2] not in ("", "1.")))
    )
    command = _INSTALLS["berry" if is_berry else tool][tool not in locked]
    return Install(folder, command, tool, modules)


def _copied(survey: Survey) -> set[Path]:
    patterns = (each for each in survey.needs.copy_files if "node_modules" in each)
    return {path for pattern in patterns for path in survey.owners.glob(pattern.strip("/"))}


def _manifests(survey: Survey, folder: Path) -> list[Path]:
    return [path for path in survey.manifests if path.parent == folder]


def _package(survey: Survey, folder: Path) -> dict[str, Any]:
    with suppress(ValueError):
        return table(json.loads(survey.read(folder / "package.json")))
    return {}
