"""The command with which a project's authors would run its tests."""

import re
import shlex
from pathlib import Path, PurePosixPath

from toolkit.conventions.command_trace import trace
from toolkit.conventions.layout import SCRIPT_TEST, ProjectLayout
from toolkit.conventions.python_command import (
    is_python_project,
    python_command,
    python_homes,
)
from toolkit.errors import SetupError
from toolkit.shell.runners import NODE_LOCKS

_EACH_PACKAGE = {"pnpm": "pnpm -r test", "npm": "npm test --workspaces --if-present"}
# Of the files that mark one kind of project, the first that is there decides.
_COMMANDS = {
    "go": {"go.mod": "go test ./..."},
    "rust": {"Cargo.toml": "cargo test --no-fail-fast"},
    "java": {
        "mvnw": "./mvnw test",
        "pom.xml": "mvn test",
        "gradlew": "./gradlew test",
        "build.gradle": "gradle test",
        "build.gradle.kts": "gradle test",
    },
    "node": {"deno.json": "deno test"},
    "elixir": {"mix.exs": "mix test"},
    "swift": {"Package.swift": "swift test"},
    "ruby": {".rspec": "bundle exec rspec"},
    "php": dict.fromkeys(("phpunit.xml", "phpunit.xml.dist"), "vendor/bin/phpunit"),
}
_MARKERS = {"package.json", *(name for names in _COMMANDS.values() for name in names)}
_PART_DEPTH_MAX = 2  # As in `apps/web`.
# Folders whose projects only serve the real one.
_AUXILIARY = re.compile(
    r"(?:^|/)(?:docs?|examples?|samples?|demos?|fixtures|testdata|tests?|e2e|bench(?:marks?|es)?"
    r"|fuzz|scripts|tools|website|templates?|third[_-]?party|external)(?:/|$)"
)


def usual_test_command(root: Path) -> str | None:
    """Raises if there are several, since any one of them may not test the goal at all."""
    found = candidates(root)
    if len(found) > 1:
        listed = "".join(f"\n  --test {shlex.quote(command)}" for command in found)
        raise SetupError(
            "The test command is ambiguous: this project has several suites. Give the one that "
            f"covers the goal, or set `test` in .automata/config.toml. The candidates:{listed}"
        )
    return found[0] if found else None


def candidates(root: Path) -> list[str]:
    """The test commands that the project may use.

    A Makefile's target stands alone, because it is the one that its authors wrote down.
    """
    project = ProjectLayout(root)
    targets = project.make_rules()
    if "test" in targets:
        return ["make test"]
    at_root = _commands_by_kind(project)
    found = list(at_root.values())
    for folder in _parts(project):  # The root's command covers the parts of its own kind.
        inner = _commands_by_kind(ProjectLayout(root / folder), root)
        found += (_within(folder, inner[kind]) for kind in inner if kind not in at_root)
    started = {call.inner.runner for call in trace(at_root.get("node", ""), root)}
    if started.isdisjoint(("pytest", "unittest", "tox")):  # A package script may run those too.
        homes = [folder for folder in python_homes(project) if not _AUXILIARY.search(folder)]
        if not homes and not found and is_python_project(project):
            homes = ["."]
        found += (_within(home, python_command(ProjectLayout(root / home), root)) for home in homes)
    return found or [f"make {target}" for target in ("tests", "check") if target in targets][:1]


def _within(folder: str, command: str) -> str:
    return command if folder == "." else f"cd {shlex.quote(folder)} && {command}"


def _parts(project: ProjectLayout) -> list[str]:
    """The outermost folders below the root that hold a project."""
    marked = {path.parent for path in map(PurePosixPath, project.files) if path.name in _MARKERS}
    inner = {folder for folder in marked if 0 < len(folder.parts) <= _PART_DEPTH_MAX}
    outermost = (str(folder) for folder in inner if inner.isdisjoint(folder.parents))
    return sorted(folder for folder in outermost if not _AUXILIARY.search(folder))


def _commands_by_kind(project: ProjectLayout, root: Path | None = None) -> dict[str, str]:
    """The command for each kind of project but Python, whose tests need no file to mark them."""
    node = _node_command(project, root or project.root)
    commands = {"node": node} if node else {}
    for kind, markers in _COMMANDS.items():
        for marker in filter(project.files.__contains__, markers):
            commands.setdefault(kind, markers[marker])
    manifest = project.read("Cargo.toml")
    if "[workspace]" in manifest and "[package]" in manifest and "default-members" not in manifest:
        commands["rust"] += " --workspace"  # Otherwise only the root's crate is tested.
    return commands


def _node_command(project: ProjectLayout, root: Path) -> str | None:
    manager = _node_manager(ProjectLayout(_install_folder(root, project.root)))
    if _has_test_script(project):
        # `bun test` is Bun's own runner.
        return "bun run test" if manager == "bun" else f"{manager} test"
    members = (name for name in project.files if name.endswith("/package.json"))
    manifest = project.read("package.json")
    is_workspace = "pnpm-workspace.yaml" in project.files or '"workspaces"' in manifest
    if is_workspace and any(
        _has_test_script(ProjectLayout((project.root / m).parent)) for m in members
    ):
        return _EACH_PACKAGE.get(manager)
    tests = [n for n in project.files if SCRIPT_TEST.fullmatch(n)]
    return "node --test" if "node:test" in project.read(*tests[:5]) else None


def _has_test_script(package: ProjectLayout) -> bool:
    script = package.package_field("scripts", "test")
    return bool(script.strip()) and "no test specified" not in script


def _install_folder(root: Path, folder: Path) -> Path:
    """The nearest with a lock file: a monorepo's packages are installed from its top."""
    locks = tuple(NODE_LOCKS)
    above = (each for each in (folder, *folder.parents) if each.is_relative_to(root))
    return next((each for each in above if any((each / lock).exists() for lock in locks)), folder)


def _node_manager(project: ProjectLayout) -> str:
    locked = next((tool for lock, tool in NODE_LOCKS.items() if lock in project.files), "npm")
    declared = project.package_field("packageManager").partition("@")[0]
    return declared if declared in NODE_LOCKS.values() else locked
