"""Telling a test command that cannot start from tests that fail.

Shells and make translate their errors, and a suite may print anything. So the evidence is an exit
code, and whether the programs, scripts and files that the command names are there.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from toolkit.conventions.command_trace import (
    TracedCommand,
    is_literal,
    make_goals,
    nearest_with,
    tool_folder,
    trace,
)
from toolkit.conventions.layout import ProjectLayout
from toolkit.shell.commands import runs_tests

PROBE_SECONDS = 20
_NOT_EXECUTED = (126, 127)  # The shell's exit codes.
# make exits 2 whatever its recipe did, and ends a line like this with the recipe's code.
_MAKE_LACKS_PROGRAM = re.compile(r"^g?make\S* ?[:：] ?\*\*\* \[.*\] \D*12[67]\D*$", re.MULTILINE)
_MAKE_REFUSAL = re.compile(r"g?make ?[:：] ?\*\*\* [^\[]*")
_MAKE_HIDES_RULES = re.compile(
    r"^(?:[-s]?include\s|[^\s#][^=\n]*[%$][^=\n]*:|\.DEFAULT:)|\$\(eval", re.MULTILINE
)
_MANIFESTS = {
    "go test": ("go.mod", "go.work"),
    "cargo test": ("Cargo.toml",),
    "nextest": ("Cargo.toml",),
    "maven": ("pom.xml",),
}
_OTHER_MANIFEST = re.compile(r"-f|--file.*|--manifest-path.*|.*\.go")
_PYTHON_RUNNERS = ("pytest", "nose", "nose2", "tox", "nox", "coverage", "django")
# What only the tool itself can know. None of these tools translates its errors, and a line counts
# only if the command starts that tool and no test was reported.
_REFUSALS = {
    "npm|npx": r"npm (?:ERR!|error) (?:[Mm]issing script|could not determine exec|npx canceled)",
    "pnpm": r".{0,9}ERR_PNPM_(?:NO_SCRIPT|NO_IMPORTER|RECURSIVE_RUN_NO_SCRIPT)",
    "yarn": r"error Command \".*\" not found|Usage Error: Couldn't find ",
    "bun": r"error: Script not found",
    "uv|uvx": r"error: Failed to spawn",
    "poetry": r"Command not found: ",
    "cargo": r"error: (?:could not find `Cargo\.toml`|no such command"
    r"|rustup could not choose|(?:override )?toolchain '\S+' is not installed)",
    "go": r"go: (?:cannot find main module|go\.mod file not found)"
    r"|(?:# )?pattern \S+ directory prefix",
    "mvnw?": r".*there is no POM in this directory",
    "gradlew?": r"Task '[^']*' not found in root project",
    r"pytest|py\.test": r".*(?:pytest|py\.test|__main__\.py): error: unrecognized arguments"
    r"|pluggy\S*PluginValidationError: Plugin '[\w.-]+' for hook",  # A conftest is named by path.
    "-m": rf"\S+: No module named '?(?:{'|'.join(_PYTHON_RUNNERS)})'?$",
    r"manage\.py": r"ImportError: Couldn't import Django",
}
_INSTALL = "Install it, or activate its environment."


def why_command_cannot_start(
    command: str, root: Path, environment: Mapping[str, str]
) -> str | None:
    """What is wrong with the command in any checkout, found without running it."""
    if not any(line.strip()[:1] not in ("", "#") for line in command.splitlines()):
        return "The test command is empty."
    try:
        parsed = _probe(["/bin/sh", "-n", "-c", "--", command], root, environment)
    except (OSError, ValueError) as error:
        return f"The test command cannot be started: {error}"
    if parsed.returncode:
        return f"The test command is not valid for /bin/sh: {parsed.stderr.strip()[:300]}"
    return None


def missing_tool(command: str, root: Path, environment: Mapping[str, str]) -> str | None:
    """The command's first program, if that is to be found on PATH and is not there."""
    first = next((call for call in trace(command, root) if call.words[0] != "cd"), None)
    if first and "/" not in first.words[0] and _unusable(first.words[0], first, environment):
        return first.words[0]
    return None


def what_machine_lacks(command: str, root: Path, environment: Mapping[str, str]) -> str | None:
    """What the command is certain to miss that no file in the project could supply."""
    if tool := missing_tool(command, root, environment):
        return f"{tool} was not found. {_INSTALL}"
    certain = (call for call in trace(command, root) if call.certain and call.folder.is_dir())
    return next(filter(None, (_missing_module(call, environment) for call in certain)), None)


def what_checkout_lacks(command: str, root: Path, environment: Mapping[str, str]) -> str | None:
    """What the command is certain to miss in this checkout, found without running a test."""
    certain = [call for call in trace(command, root) if call.certain]
    lacks = (_lack(c, environment) or _missing_module(c, environment) for c in certain)
    return next(filter(None, lacks), None)


def could_not_start(
    command: str,
    root: Path,
    environment: Mapping[str, str],
    exit_code: int,
    output: str,
    *,
    tests_ran: bool,
) -> str | None:
    """Why a finished run could never pass. Missing code is the agent's to write."""
    if exit_code == 0:
        return None
    calls = trace(command, root)
    lines = [line.strip()[:300] for line in output.splitlines() if line.strip()]
    makes = any(call.inner.program == "make" for call in calls)
    not_executed = exit_code in _NOT_EXECUTED or (makes and _MAKE_LACKS_PROGRAM.search(output))

    def reasons() -> Iterator[str | None]:
        if not tests_ran:
            yield from (_lack(call, environment) for call in calls if call.certain)
            yield from (_refusal(call, lines) for call in calls if not call.followed)
        if not_executed:
            yield from _missing_and_named(calls, environment, output)
            if not tests_ran and not any(map(_may_be_own_code, calls)):
                yield f"a program was not found or not executable: {' '.join(lines[-2:])}"

    reason = next(filter(None, reasons()), None)
    return reason and f"The test command `{command[:200]}` cannot start: {reason}"


def _lack(call: TracedCommand, environment: Mapping[str, str]) -> str | None:
    tool, program = call.inner, call.words[0]
    if not all(map(is_literal, call.words[: 2 if program == "cd" else 1])):
        return None
    if program == "cd" and len(call.words) == 2 and not os.path.isdir(call.folder / call.words[1]):  # noqa: PTH112
        return f"there is no folder {call.words[1]}."
    if unusable := _unusable(program, call, environment):
        return unusable
    if not all(map(is_literal, tool.arguments)):
        return None
    if package := call.package:
        return _missing_script(call, package)
    folder = tool_folder(call.folder, tool)
    if tool.program == "make" and not any(map(_OTHER_MANIFEST.fullmatch, tool.arguments)):
        return _missing_target(call, ProjectLayout(folder))
    manifests = _MANIFESTS.get(tool.runner or "")
    elsewhere = any(map(_OTHER_MANIFEST.fullmatch, tool.arguments))
    if manifests and not elsewhere and not nearest_with(folder, *manifests):
        return f"there is no {manifests[0]}."
    return None


def _unusable(program: str, call: TracedCommand, environment: Mapping[str, str]) -> str | None:
    searched = (*call.bins, *(call.folder / folder for folder in os.get_exec_path(environment)))
    path = os.pathsep.join(map(str, searched))
    found = shutil.which(call.folder / program if "/" in program else program, path=path)
    if found:
        interpreter = _interpreter(Path(found))
        if interpreter and not shutil.which(interpreter, path=path):
            return f"{program} needs {interpreter!r}, which was not found."
        return None
    if "/" in program and os.path.exists(call.folder / program):  # noqa: PTH110
        return f"{program} is not executable."
    builtin = ["/bin/sh", "-c", 'command -v -- "$1"', "sh", program]
    if "/" not in program and _probe(builtin, Path("/"), environment).returncode == 0:
        return None
    return f"{program} was not found. " + ("Install the dependencies." if call.bins else _INSTALL)


def _interpreter(program: Path) -> str:
    with suppress(OSError), program.open("rb") as file:
        if line := re.match(rb"#![ \t]*(?:\S*/env[ \t]+(?=\w+\r?\n))?([^ \t\n]+)", file.read(500)):
            return os.fsdecode(line[1])
    return ""


def _missing_script(call: TracedCommand, package: ProjectLayout) -> str | None:
    name = call.inner.package_script
    script = package.package_field("scripts", name)
    if not package.read("package.json"):
        return "there is no package.json."
    # Yarn and Bun also run an installed program or a file by this name.
    sure = name and (call.inner.program in ("npm", "pnpm") or name == "test")
    if sure and (not script or "no test specified" in script):
        return f'package.json has no "{name}" script.'
    return None


def _missing_target(call: TracedCommand, project: ProjectLayout) -> str | None:
    if _MAKE_HIDES_RULES.search(project.makefile()):
        return None
    rules = project.make_rules()
    goals = make_goals(call.inner, rules)
    # Built-in rules can make a goal from a source file of the same name.
    stems = {name.partition(".")[0] for name in project.files}
    absent = [goal for goal in goals if goal not in rules and goal.partition(".")[0] not in stems]
    if absent or not goals:
        return f"make has no target {absent[0]}." if absent else "make has no target."
    return None


def _missing_module(call: TracedCommand, environment: Mapping[str, str]) -> str | None:
    """Asks the Python that the call names."""
    python, *arguments = call.words
    module = "django" if call.inner.program == "manage.py" else call.inner.path
    is_python = re.fullmatch(r"(?:.*/)?(?:python|pypy)[\d.]*", python)
    if not is_python or module not in _PYTHON_RUNNERS:
        return None
    options = arguments[: arguments.index("-m")] if "-m" in arguments else []
    code = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec({module!r}))"
    with suppress(OSError, subprocess.TimeoutExpired):
        if (asked := _probe([python, *options, "-c", code], call.folder, environment)).returncode:
            return asked.stderr.strip()[-300:] or f"{python} has no module {module}. {_INSTALL}"
    return None


def _refusal(call: TracedCommand, lines: list[str]) -> str | None:
    if call.inner.program == "make":  # Its one line, in any language, names the goal it lacks.
        goals = make_goals(call.inner, {})
        refusals = filter(_MAKE_REFUSAL.fullmatch, lines)
        return next((line for line in refusals if any(_names(line, goal) for goal in goals)), None)
    if not (call.inner.runner or "run" in call.words or call.words[0] != call.inner.path):
        return None
    names = [word.rpartition("/")[2] for word in call.words]
    for tool, refusal in _REFUSALS.items():
        is_started = any(re.fullmatch(tool, name) for name in names)
        if is_started and (said := next((x for x in lines if re.match(refusal, x)), None)):
            return said
    return None


def _missing_and_named(
    calls: list[TracedCommand], environment: Mapping[str, str], output: str
) -> Iterator[str | None]:
    outer = [(call.words[0], call) for call in calls]
    inner = [(c.inner.path, c) for c in calls if not os.path.exists(c.folder / c.inner.path)]  # noqa: PTH110
    for program, call in (*outer, *inner):
        # A test script that did start may be calling the program that the agent is to write.
        is_tool = not call.in_script or runs_tests(f"{program} test") or _is_runner(call)
        if is_tool and is_literal(program) and _names(output, program):
            yield _unusable(program, call, environment)


def _may_be_own_code(call: TracedCommand) -> bool:
    """Whether the project's code, and not a tool, may have chosen the exit code."""
    is_variable = not is_literal(call.words[0]) and not call.in_script
    return not (call.followed or call.only_checks or _is_runner(call) or is_variable)


def _is_runner(call: TracedCommand) -> bool:
    return call.inner.runner not in (None, "script")


def _names(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<![\w./-]){re.escape(word)}(?![\w/-]|\.\w)", text, re.ASCII))


def _probe(
    argv: list[str], folder: Path, environment: Mapping[str, str]
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        argv,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=PROBE_SECONDS,
    )
