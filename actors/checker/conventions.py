"""A project's conventions: how its tests are run, and where a plan's files belong."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from itertools import chain, count
from pathlib import Path, PurePosixPath

from msgspec import Struct

from actors.checker.layout import (
    PYTHON_SETTINGS,
    PYTHON_TEST,
    SCRIPT_TEST,
    Layout,
    runner_operands,
    working_folder,
)
from projections.test_commands import runs_tests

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


class PlanPaths(Struct, frozen=True):
    """Where PLAN writes, relative to the root."""

    spec: str
    tests: str


def usual_test_command(root: Path) -> str | None:
    """A Makefile's target comes first, because it is the one that its authors wrote down."""
    project = Layout(root)
    rules = re.findall(
        r"^(\w[\w -]*+):(?!:?=)", project.read("GNUmakefile", "makefile", "Makefile"), re.MULTILINE
    )
    targets = " ".join(rules).split()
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
    locked = next((tool for lock, tool in _NODE_MANAGERS.items() if lock in project.files), "npm")
    declared = project.package_field("packageManager").partition("@")[0]
    manager = declared if declared in ("npm", *_NODE_MANAGERS.values()) else locked
    return "bun run test" if manager == "bun" else f"{manager} test"  # `bun test` is Bun's runner.


def _python_command(project: Layout) -> str | None:
    files = project.files
    tests = [name for name in files if PYTHON_TEST.fullmatch(name)]
    settings = [n for n in files if n in PYTHON_SETTINGS or re.match(r"requirements.*txt$", n)]
    if not tests and not settings and "manage.py" not in files:
        return None
    python = _python(project)
    if "pytest" not in project.read(*settings) and not any(
        name.endswith(("conftest.py", "pytest.ini")) for name in files
    ):
        if "manage.py" in files:
            return f"{python} manage.py test"
        if tests and all(_is_plain_unittest(project.read(name)) for name in tests[:20]):
            folder = PurePosixPath(tests[0]).parent
            if all(f"{package}/__init__.py" in files for package in [folder, *folder.parents][:-1]):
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


def why_command_cannot_start(
    command: str, root: Path, environment: Mapping[str, str]
) -> str | None:
    """What is certainly wrong with the command, found without running it."""
    if not any(line.strip()[:1] not in ("", "#") for line in command.splitlines()):
        return "The test command is empty."
    try:
        parsed = subprocess.run(
            ["/bin/sh", "-n", "-c", "--", command],
            cwd=root,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except (OSError, ValueError) as error:
        return f"The test command cannot be started: {error}"
    if parsed.returncode:
        return f"The test command is not valid for /bin/sh: {parsed.stderr.strip()[:300]}"
    return None


_TOOL_REFUSAL = re.compile(
    r"npm (?:ERR!|error) (?:[Mm]issing script|enoent Could not read|could not determine exec)"
    r"|.{0,9}ERR_PNPM_NO_(?:SCRIPT|IMPORTER)|error Command \".*\" not found"
    r"|Error: no test specified"
    r"|g?make: \*\*\* No (?:targets|rule to make target [`'][^']*'\.)"
    r"|error: (?:could not find `Cargo\.toml`|no such command|Failed to spawn)|Command not found: "
    r"|go: (?:cannot find main module|go\.mod file not found)|(?:# )?pattern \S+ directory prefix"
    r"|.*there is no POM in this directory|Task '[^']*' not found in root project"
    r"|.*(?:pytest|py\.test|__main__\.py): error: unrecognized arguments"
    r"|\S+: No module named '?(?:pytest|nose2?|tox|nox|coverage)'?$"
    r"|ImportError: Couldn't import Django|\S*sh: (?:line )?\d+: cd: "
)
_TESTS_RAN = re.compile(r"\b[1-9]\d{0,8} (?:passed|failed|passing|failing)\b|\n--- FAIL|\n# pass")
_SHELL_REFUSAL = re.compile(
    r"(?P<who>[^:]+): (?:(?:line )?\d+: )?(?P<what>[^:]+): (?:.*not found|No such file"
    r"|Permission denied|[Ii]s a directory|.*bad interpreter|cannot exec)"
)
_LAUNCHER = re.compile(r"(?:\S*/)?(?:(?:ba|da|z)?sh|g?make(?:\[\d+\])?|env|timeout)")
_MAKE_LACKS_PROGRAM = re.compile(r"\] Error 12[67]$", re.MULTILINE)


def could_not_start(command: str, exit_code: int, stdout: str, stderr: str) -> str | None:
    """Why a finished run never reached the project's code. Missing code is the agent's to write."""
    if exit_code == 0:
        return None
    ending = f"{stderr[-8000:]}\n{stdout[-8000:]}"
    lines = [line.strip()[:300] for line in ending.splitlines()]
    reason = None if _TESTS_RAN.search(ending) else next(filter(_TOOL_REFUSAL.match, lines), None)
    if exit_code in (126, 127) or _MAKE_LACKS_PROGRAM.search(ending):
        for refusal in filter(None, map(_SHELL_REFUSAL.match, lines)):
            # A test script that did start may be calling the program that the agent is to write.
            if _LAUNCHER.fullmatch(refusal["who"]) or runs_tests(f"{refusal['what']} test"):
                reason = refusal.string
    return reason and f"The test command `{command[:200]}` could not start: {reason}"


def plan_paths(root: Path, goal: str, test_command: str) -> PlanPaths:
    base = working_folder(root, test_command)
    project = Layout(root / base)
    # A command that names a test file which is not there yet will collect no other.
    awaited = (
        word
        for word in runner_operands(test_command)
        if "*" not in word and (PYTHON_TEST.fullmatch(word) or SCRIPT_TEST.fullmatch(word))
    )
    # pytest refuses two modules of one name, even in different folders.
    taken = {PurePosixPath(name).name for name in project.files if name.endswith(".py")}
    named = _named_after(goal, project.new_test_template(test_command))
    tests = chain(awaited, (name for name in named if PurePosixPath(name).name not in taken))
    folder = next((name for name in ("specs", "docs/specs") if (root / name).is_dir()), "specs")
    specs = _named_after(
        goal, "<kebab>.md" if (root / folder).is_file() else f"{folder}/<kebab>.md"
    )
    return PlanPaths(
        spec=next(name for name in specs if not os.path.lexists(root / name)),
        tests=next(str(base / name) for name in tests if not os.path.lexists(root / base / name)),
    )


def _named_after(goal: str, template: str) -> Iterator[str]:
    """Paths named for the goal: in its words, then with its hash, then with a number too."""
    found = re.findall(r"[a-z][a-z0-9]*", goal[:400].lower())
    words = [word[:16] for word in found if word not in ("a", "an", "the", "to", "of", "and")][:4]
    hashed = [*(words or ["goal"]), hashlib.sha256(goal.encode(errors="replace")).hexdigest()[:8]]
    for parts in chain([words or hashed, hashed], ([*hashed, str(n)] for n in count(2))):
        yield (
            template.replace("<snake>", "_".join(parts))
            .replace("<kebab>", "-".join(parts))
            .replace("<flat>", "".join(parts))
            .replace("<Camel>", "".join(map(str.capitalize, parts)))
        )
