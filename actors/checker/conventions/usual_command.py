"""The command with which a project's authors would run its tests."""

import re
import shutil
from pathlib import Path, PurePosixPath

from actors.checker.conventions.layout import PYTHON_SETTINGS, PYTHON_TEST, SCRIPT_TEST, Layout

_NODE_MANAGERS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_PYTHON_MANAGERS = {
    "uv.lock": "uv",
    "poetry.lock": "poetry",
    "pdm.lock": "pdm",
    "Pipfile": "pipenv",
}
_COMMANDS = {
    "go.mod": "go test ./...",
    "Cargo.toml": "cargo test --no-fail-fast",
    "mvnw": "./mvnw test",
    "pom.xml": "mvn test",
    "gradlew": "./gradlew test",
    "build.gradle": "gradle test",
    "build.gradle.kts": "gradle test",
    "deno.json": "deno test",
    "mix.exs": "mix test",
    "Package.swift": "swift test",
    ".rspec": "bundle exec rspec",
    "phpunit.xml": "vendor/bin/phpunit",
    "phpunit.xml.dist": "vendor/bin/phpunit",
}


def usual_test_command(root: Path) -> str | None:
    """A Makefile's target comes first, because it is the one that its authors wrote down."""
    project = Layout(root)
    targets = project.make_rules()
    if "test" in targets:
        return "make test"
    return (
        _node_command(project)
        or next((command for marker, command in _COMMANDS.items() if marker in project.files), None)
        or _python_command(project)
        or next((f"make {target}" for target in ("tests", "check") if target in targets), None)
    )


def _node_command(project: Layout) -> str | None:
    script = project.package_field("scripts", "test")
    if not script.strip() or "no test specified" in script:
        tests = [name for name in project.files if SCRIPT_TEST.fullmatch(name)]
        return "node --test" if "node:test" in project.read(*tests[:5]) else None
    manager = _node_manager(project)
    return "bun run test" if manager == "bun" else f"{manager} test"  # `bun test` is Bun's runner.


def node_install_folder(root: Path, folder: Path) -> Path:
    """The nearest with a lock file: a monorepo's packages are installed from its top."""
    locks = ("package-lock.json", *_NODE_MANAGERS)
    above = (each for each in (folder, *folder.parents) if each.is_relative_to(root))
    return next((each for each in above if any((each / lock).exists() for lock in locks)), folder)


def node_install_command(root: Path) -> str:
    manager = _node_manager(Layout(root))
    is_locked_by_npm = manager == "npm" and (root / "package-lock.json").exists()
    return "npm ci" if is_locked_by_npm else f"{manager} install"


def _node_manager(project: Layout) -> str:
    locked = next((tool for lock, tool in _NODE_MANAGERS.items() if lock in project.files), "npm")
    declared = project.package_field("packageManager").partition("@")[0]
    return declared if declared in ("npm", *_NODE_MANAGERS.values()) else locked


def _python_command(project: Layout) -> str | None:
    files = project.files
    tests = [name for name in files if PYTHON_TEST.fullmatch(name)]
    settings = [n for n in files if n in PYTHON_SETTINGS or re.match(r"requirements.*txt$", n)]
    if not tests and not settings and "manage.py" not in files:
        return None
    python = _python(project)
    has_pytest_file = any(name.endswith(("conftest.py", "pytest.ini")) for name in files)
    if not has_pytest_file and "pytest" not in project.read(*settings):
        if "manage.py" in files:
            return f"{python} manage.py test"
        if tests and all(_is_plain_unittest(project.read(name)) for name in tests[:20]):
            folder = PurePosixPath(tests[0]).parent
            below_root = [folder, *folder.parents][:-1]
            if all(f"{package}/__init__.py" in files for package in below_root):
                return f"{python} -m unittest"
            if str(folder) in ("test", "tests"):
                return f"{python} -m unittest discover -s {folder}"
    if python in ("python", "python3") and (pytest := shutil.which("pytest")):
        # A pytest from pipx or uv is on PATH, yet is no module of the Python on PATH.
        beside = Path(pytest).parent == Path(shutil.which(python) or "").parent
        return f"{python} -m pytest" if beside else "pytest"
    return f"{python} -m pytest"


def _is_plain_unittest(source: str) -> bool:
    """Whether unittest would run all of it. It silently leaves out test functions."""
    return "unittest" in source and not re.search(r"pytest|\n(?:async )?def test", source)


def _python(project: Layout) -> str:
    for lock, tool in _PYTHON_MANAGERS.items():
        if lock in project.files and shutil.which(tool):
            return f"{tool} run python"
    for folder in (".venv", "venv", "env"):
        if (project.root / folder / "bin/python").exists():
            return f"{folder}/bin/python"
    return "python" if shutil.which("python") else "python3"
