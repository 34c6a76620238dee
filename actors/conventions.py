"""A project's conventions: how its tests are run, and where new ones belong."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Mapping
from itertools import count, islice
from pathlib import Path, PurePosixPath

from msgspec import Struct

from projections.test_commands import runners_in

_FILES_MAX = 20_000  # Looked at to learn a layout.
_NOT_THE_PROJECTS = frozenset(
    {"node_modules", "venv", "target", "build", "dist", "vendor", "__pycache__", "site-packages"}
)
_PYTHON_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "manage.py")
_PYTHON_TEST = re.compile(r"(?:.*/)?(?:test[^/]*|[^/]*_test)\.py")
_SCRIPT_TEST = re.compile(
    r".*[._-](?:test|spec)\.[cm]?[jt]sx?|(?:.*/)?(?:tests?|__tests__)/[^/]+\.[cm]?[jt]s"
)
_NODE_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_COMMANDS = {
    "go.mod": "go test ./...",
    "Cargo.toml": "cargo test",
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
    makefile = _read(root, "GNUmakefile", "makefile", "Makefile")
    if re.search(r"^(?:[\w-]+ )*test(?: [\w-]+)* *:(?!:?=)", makefile, re.MULTILINE):
        return "make test"
    if command := _node_command(root):
        return command
    for marker, command in _COMMANDS.items():
        if (root / marker).is_file():
            return command
    if command := _python_command(root):
        return command
    return "make check" if re.search(r"^check *:(?!:?=)", makefile, re.MULTILINE) else None


def _read(root: Path, *names: str) -> str:
    files = (root / name for name in names if (root / name).is_file())
    return "\n".join(file.read_text("utf-8-sig", errors="replace") for file in files)


def _files(root: Path) -> list[str]:
    found: list[str] = []
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in _NOT_THE_PROJECTS)
        inside = Path(folder).relative_to(root)
        found += ((inside / name).as_posix() for name in sorted(names))
        if len(found) > _FILES_MAX:
            break
    return found


def _package_field(root: Path, *keys: str) -> str:
    try:
        value = json.loads(_read(root, "package.json"))
        for key in keys:
            value = value[key]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    return value if isinstance(value, str) else ""


def _node_command(root: Path) -> str | None:
    script = _package_field(root, "scripts", "test")
    if not script.strip() or "no test specified" in script:
        return None
    locked = next((tool for lock, tool in _NODE_LOCKS.items() if (root / lock).exists()), "npm")
    declared = _package_field(root, "packageManager").partition("@")[0]
    manager = declared if declared in ("npm", *_NODE_LOCKS.values()) else locked
    return "bun run test" if manager == "bun" else f"{manager} test"  # `bun test` is Bun's runner.


def _python_command(root: Path) -> str | None:
    files = _files(root)
    tests = [name for name in files if _PYTHON_TEST.fullmatch(name)]
    if not tests and not any(name in _PYTHON_MARKERS or name.endswith(".py") for name in files):
        return None
    python = _python(root)
    settings = _read(root, *_PYTHON_MARKERS, *(n for n in files if n.startswith("requirements")))
    uses_pytest = "pytest" in settings or any(
        n.endswith(("conftest.py", "pytest.ini")) for n in files
    )
    if "manage.py" in files and not uses_pytest:
        return f"{python} manage.py test"
    sources = [_read(root, name) for name in tests[:20]]
    if sources and not uses_pytest and all(_is_plain_unittest(source) for source in sources):
        folder = PurePosixPath(tests[0]).parts[0] if "/" in tests[0] else None
        if not folder or f"{folder}/__init__.py" in files:
            return f"{python} -m unittest"
        if folder in ("test", "tests"):
            return f"{python} -m unittest discover -s {folder}"
    # A lone helper script does not make a Python project.
    if not tests and not any(n in files for n in (*_PYTHON_MARKERS, "requirements.txt")):
        return None
    if python.startswith("python") and shutil.which("pytest") and not _beside_pytest(python):
        return "pytest"
    return f"{python} -m pytest"


def _is_plain_unittest(source: str) -> bool:
    return "unittest" in source and not re.search(
        r"pytest|^(?:async )?def test", source, re.MULTILINE
    )


def _beside_pytest(python: str) -> bool:
    """A pytest from pipx or uv is on PATH, yet is no module of the Python on PATH."""
    return (
        Path(shutil.which(python) or "").with_name("pytest").exists()
        if shutil.which(python)
        else False
    )


def _python(root: Path) -> str:
    for lock, tool in (
        ("uv.lock", "uv"),
        ("poetry.lock", "poetry"),
        ("pdm.lock", "pdm"),
        ("Pipfile", "pipenv"),
    ):
        if (root / lock).exists() and shutil.which(tool):
            return f"{tool} run python"
    for folder in (".venv", "venv", "env"):
        if (root / folder / "bin/python").exists():
            return f"{folder}/bin/python"
    return "python" if shutil.which("python") else "python3"


def why_command_cannot_start(
    command: str, root: Path, environment: Mapping[str, str]
) -> str | None:
    """What is certainly wrong with the command, found without running it."""
    if not command.strip():
        return "The test command is empty."
    if "\0" in command:
        return "The test command holds a NUL character."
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
    except (OSError, UnicodeError) as error:
        return f"The test command cannot be started: {error}"
    if parsed.returncode:
        return f"The test command is not valid for /bin/sh: {parsed.stderr.strip()[:300]}"
    return None


_SHELL_REFUSAL = re.compile(
    r"(?:not found|No such file or directory|Permission denied|Is a directory)$|cannot open|bad interpreter|cannot execute"
)
_TOOL_REFUSAL = re.compile(
    r"npm (?:ERR!|error) (?:Missing script|missing script|enoent Could not read package\.json"
    r"|could not determine executable)|.{0,9}ERR_PNPM_NO_(?:SCRIPT|IMPORTER)|error Command \".*\" not found"
    r"|Error: no test specified|g?make: \*\*\* No (?:targets|rule to make target [`'][^']*'\.)"
    r"|error: (?:could not find `Cargo\.toml`|no such command|Failed to spawn)"
    r"|go: (?:cannot find main module|go\.mod file not found)|pattern \S+ directory prefix"
    r"|\S*(?:pytest|py\.test|__main__\.py)\S*: error: unrecognized arguments|Command not found: "
    r"|\[ERROR\] .*there is no POM in this directory|Task '[^']*' not found in root project"
    r"|\S*python[\d.]*: No module named '?(?:pytest|nose2?|tox|nox|coverage|django)\b"
    r"|ImportError: Couldn't import Django|\S*sh: (?:line )?\d+: cd: "
)
_MAKE_LACKS_PROGRAM = re.compile(r"\] Error 12[67]$", re.MULTILINE)


def could_not_start(command: str, exit_code: int, stdout: str, stderr: str) -> str | None:
    """Why a finished run never reached the project's code. Missing code is the agent's to write."""
    if exit_code == 0:
        return None
    lines = [each.strip()[:300] for text in (stderr, stdout) for each in text[-8000:].splitlines()]
    reason = next(filter(_TOOL_REFUSAL.match, lines), None)
    if not reason and (exit_code in (126, 127) or _MAKE_LACKS_PROGRAM.search(stderr[-500:])):
        reason = next(filter(_SHELL_REFUSAL.search, lines), None)
        # A test script that runs may be calling the very program that the agent is to write.
        if reason and not re.match(
            r"(?:\S*/)?(?:(?:ba|da|z)?sh|g?make|env|timeout)\b[:\[]", reason
        ):
            return None
    return reason and f"The test command `{command[:200]}` could not start: {reason}"


def plan_paths(root: Path, goal: str, test_command: str) -> PlanPaths:
    words = [
        word[0][:16] for word in islice(re.finditer(r"[a-z][a-z0-9]*", goal[:400].lower()), 12)
    ]
    words = [word for word in words if word not in ("a", "an", "the", "to", "of", "and")][:4]
    mark = hashlib.sha256(goal.encode(errors="replace")).hexdigest()[:8]
    template = _tests_template(root, test_command)

    def unused(template: str) -> str:
        for attempt in count(0 if words else 1):
            parts = (words or ["goal"]) + [mark][:attempt] + [str(attempt)] * (attempt > 1)
            path = template.replace("<snake>", "_".join(parts)).replace("<kebab>", "-".join(parts))
            path = path.replace("<Camel>", "".join(map(str.capitalize, parts)))
            if not os.path.lexists(root / path):
                break
        return path

    folder = next((n for n in ("specs", "docs/specs") if (root / n).is_dir()), "specs")
    if (root / folder).is_file():
        folder = "."
    return PlanPaths(unused(str(PurePosixPath(folder, "<kebab>.md"))), unused(template))


_LANGUAGE_OF_RUNNER = {
    **dict.fromkeys(("pytest", "unittest", "tox", "nox"), "python"),
    **dict.fromkeys(("jest", "vitest", "mocha", "node:test", "npm", "pnpm", "yarn", "bun"), "node"),
    **dict.fromkeys(("cargo test", "nextest"), "rust"),
    **dict.fromkeys(("maven", "gradle"), "java"),
    "go test": "go",
    "rspec": "ruby",
}
_LANGUAGE_OF_SUFFIX = {
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx"), "node"),
    ".py": "python",
    ".rs": "rust",
    ".java": "java",
    ".kt": "java",
    ".go": "go",
    ".rb": "ruby",
    ".sh": "shell",
}


def _tests_template(root: Path, command: str) -> str:
    files = _files(root)
    named = [
        _LANGUAGE_OF_RUNNER[r] for r in sorted(runners_in(command)) if r in _LANGUAGE_OF_RUNNER
    ]
    present = Counter(_LANGUAGE_OF_SUFFIX.get(PurePosixPath(name).suffix) for name in files)
    del present[None]
    language = max(named or present or ["python"], key=lambda each: present[each])
    # Folders that the command names are the only ones that it collects from.
    hints = f"{command} {_package_field(root, 'scripts', 'test') if language == 'node' else ''}"
    if language == "python":
        settings = _read(root, *_PYTHON_MARKERS)
        hints += " " + " ".join(re.findall(r"^testpaths\s*=\s*\[?\s*(.*)", settings, re.MULTILINE))
    scopes = [
        str(PurePosixPath(word))
        for word in re.findall(r"[\w./-]+", hints.replace("/...", "/"))
        if word.strip("./") and word[0] != "/" and ".." not in word and os.path.isdir(root / word)  # noqa: PTH112
        if word != "test" or not re.search(r"(?:go|cargo|npm|make|run|yarn|mvn|py) test", command)
    ]

    def home(pattern: str | re.Pattern[str], default: str) -> tuple[PurePosixPath, list[str]]:
        """The folder that holds most files like this, and their names."""
        alike = [
            n
            for n in files
            if re.fullmatch(pattern, n) and not re.search(r"fixtures/|testdata/", n)
        ]
        if scopes:
            alike = [name for name in alike if name.startswith(f"{scopes[0]}/")]
        folders = Counter(PurePosixPath(name).parent for name in alike)
        if not folders:
            return PurePosixPath(scopes[0] if scopes else default), []
        folder = min(folders, key=lambda each: (str(each) != default, -folders[each]))
        return folder, [name for name in alike if PurePosixPath(name).parent == folder]

    match language:
        case "node":
            folder, siblings = home(_SCRIPT_TEST, "test")
            endings = Counter(re.findall(r"(?:[._-](?:test|spec))?\.\w+$", n)[0] for n in siblings)
            usual = (
                ".test.ts"
                if "tsconfig.json" in files and "node --test" not in hints
                else ".test.js"
            )
            return str(folder / f"<kebab>{max(endings, key=endings.__getitem__, default=usual)}")
        case "go":
            folder, siblings = home(r".*_test\.go", ".")
            return str((folder if siblings else home(r".*\.go", ".")[0]) / "<snake>_test.go")
        case "rust":
            crates = [name for name in files if name.endswith("Cargo.toml")]
            crate = next((n for n in crates if "[package]" in _read(root, n)), "Cargo.toml")
            return str(PurePosixPath(crate).parent / "tests/<snake>.rs")
        case "java":
            folder, siblings = home(r"(?:.*/)?src/test/.*\.(?:java|kt)", "src/test/java")
            if not siblings:
                main, siblings = home(r"(?:.*/)?src/main/.*\.(?:java|kt)", "src/main/java")
                folder = PurePosixPath(str(main).replace("src/main", "src/test"))
            return str(
                folder / f"<Camel>Test{PurePosixPath(siblings[0]).suffix if siblings else '.java'}"
            )
        case "ruby":
            return "spec/<snake>_spec.rb" if ".rspec" in files or named else "test/<snake>_test.rb"
        case "shell":
            return "tests/test_<snake>.sh"
    # unittest looks only in packages, so a new tests folder would go unseen.
    folder, siblings = home(_PYTHON_TEST, "." if "unittest" in runners_in(command) else "tests")
    suffixed = siblings and all(name.endswith("_test.py") for name in siblings)
    return str(folder / ("<snake>_test.py" if suffixed else "test_<snake>.py"))
