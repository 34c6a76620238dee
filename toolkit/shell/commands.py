"""Which programs a shell command line starts, and which of them run tests."""

import re
from collections.abc import Iterator
from itertools import dropwhile, pairwise
from typing import NamedTuple

from toolkit.shell.runners import (
    ALIASES,
    LANGUAGE_OF_RUNNER,
    PACKAGE_MANAGERS,
    TASK_RUNNERS,
    TEST_SCRIPT,
)
from toolkit.shell.splitter import separated_commands

_DEPTH_MAX = 8  # Shells within shells.

_ASSIGNMENT = re.compile(r"\w+=")
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*|py|\$[{(]?PYTHON\w*[})]?")
_TEST_TASK = re.compile(
    r"(?!build|clean|lint|install|setup|compile|format|gen)"
    r"(?:.*[:_-])?(?:tests?|specs?|unittests?|pytest|e2e)(?:[:_-].*)?"
)
_OTHER_TEST_SCRIPT = re.compile(r"run[_-]?tests?|test_\w+\.(?:py|sh)")

_SHELLS = ("sh", "bash", "zsh", "dash")
# Programs that run the rest of their line, with those of their options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("if", "then", "else", "elif", "do", "while", "until", "!", "{"), ""),
    **dict.fromkeys(("time", "exec", "nohup", "command", "stdbuf", "xvfb-run", "cross-env"), ""),
    **dict.fromkeys(("c8", "nyc", "bunx", "caffeinate"), "-r --reporter"),
    "env": "-u -C",
    "nice": "-n",
    "sudo": "-u -g",
    "timeout": "-k -s --signal --kill-after",
    "xargs": "-n -I -P -L",
    "npx": "-p --package",
    "uvx": "--with --from --python -p",
}
_RUN_WRAPPERS = frozenset(
    {"uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pixi", "conda", "bundle", "coverage", "pipx"}
)
_VALUE_OPTIONS = (
    "--with --python -p --extra --group --project --directory --package --env-file -n --name -e"
    " --source --rcfile --prefix -C --dir --cwd --filter -F -w --workspace -f -j -W -X"
)
_RUNS_NOTHING = frozenset(
    "--version --help -h --collect-only --co --collectonly --fixtures --markers --setup-plan"  # noqa: SIM905
    " --listTests --showConfig --init --no-run --list -list --dry-run -DskipTests"
    " -DskipTests=true -Dmaven.test.skip=true --notest --clearCache".split()
)


class Invocation(NamedTuple):
    """One program, seen through the shells, interpreters and wrappers that start it."""

    path: str
    arguments: list[str]

    @property
    def program(self) -> str:
        name = self.path.rpartition("/")[2].partition("@")[0]
        return ALIASES.get(name, name)

    @property
    def operands(self) -> list[str]:
        return _operands(self.arguments)

    @property
    def runner(self) -> str | None:
        """A task such as `make test` counts under its tool's name."""
        return None if _RUNS_NOTHING.intersection(self.arguments) else _runner(self)

    @property
    def package_script(self) -> str:
        """The name that a package manager is asked to run."""
        verb, *rest = self.operands or [""]
        script = "".join(_operands(rest)[:1]) if verb in ("run", "run-script") else verb
        return "test" if script == "t" else script

    @property
    def tasks(self) -> list[str]:
        """The targets that a build tool is asked for."""
        return [
            word
            for before, word in pairwise(["", *self.arguments])
            if before not in ("-C", "-f", "-x") and word[0] != "-"
        ]


class Step(NamedTuple):
    """What lies between one `&&`, `;` or line break and the next."""

    invocations: list[Invocation]
    separator: str  # The one after it.


def runs_tests(command: str) -> bool:
    return bool(runners_in(command))


def runners_in(command: str) -> set[str]:
    return {runner for each in invocations_in(command) if (runner := each.runner)}


def invocations_in(command: str) -> list[Invocation]:
    return [part for part in _parts(command, depth=0) if isinstance(part, Invocation)]


def steps_in(command: str) -> Iterator[Step]:
    invocations = []
    for part in _parts(f"{command}\n", depth=0):
        if isinstance(part, Invocation):
            invocations.append(part)
        elif invocations and part in ("&&", ";", "\n"):
            yield Step(invocations, part)
            invocations = []
    if invocations:  # The last line ends in a backslash.
        yield Step(invocations, "")


def _parts(command: str, depth: int) -> Iterator[Invocation | str]:
    """The invocations in order, with the separators between them."""
    for words, separator in separated_commands(command):
        yield from _unwrapped(words, depth)
        yield separator


def _operands(words: list[str], value_options: str = _VALUE_OPTIONS) -> list[str]:
    """The words from the first that is not an option."""
    takes_value, index = value_options.split(), 0
    while index < len(words) and words[index].startswith(("-", "+")):
        index += 2 if words[index] in takes_value else 1
    return words[index:]


def _unwrapped(words: list[str], depth: int) -> Iterator[Invocation | str]:
    words = list(dropwhile(_ASSIGNMENT.match, words))
    if not words or depth > _DEPTH_MAX:
        return
    outer = Invocation(words[0], words[1:])
    if outer.program in _SHELLS:
        rest = _operands(outer.arguments, "-o -eo -euo")
        if rest and any(re.fullmatch(r"-[a-z]*c", word) for word in outer.arguments):
            yield from _parts(rest[0], depth + 1)
        elif outer.arguments[:1] != ["-n"]:
            yield from _unwrapped(rest, depth + 1)
    elif (wrapped := _wrapped(outer.program, outer.arguments)) is not None:
        yield from _unwrapped(wrapped, depth + 1)
    else:
        yield outer
        if outer.program in PACKAGE_MANAGERS - {"npm"} and not outer.runner:
            yield from _unwrapped(outer.operands, depth + 1)  # They also run installed programs.


def _wrapped(program: str, arguments: list[str]) -> list[str] | None:
    """The command that this program runs on the caller's behalf, if it is such a program."""
    if program == "command" and arguments[:1] in (["-v"], ["-V"]):
        return []
    if program in _WRAPPERS:
        operands = _operands(arguments, _WRAPPERS[program])
        return operands[1:] if program == "timeout" else operands
    rest = _operands(arguments)
    if _PYTHON.fullmatch(program):
        return [] if "-c" in arguments[: len(arguments) - len(rest)] else rest
    if program in _RUN_WRAPPERS and rest[:1] in (["run"], ["exec"]):
        inner = _operands(rest[1:])
        return ["task", *inner] if inner[:1] == ["test"] else inner
    if program in PACKAGE_MANAGERS and rest[:1] in (["exec"], ["dlx"], ["x"]):
        return _operands(rest[1:])
    if program == "node" and "--test" not in arguments and rest and "node_modules/" in rest[0]:
        return [rest[0].removesuffix(".js").removesuffix(".mjs"), *rest[1:]]
    return None


def _runner(invocation: Invocation) -> str | None:
    program, arguments, operands = invocation.program, invocation.arguments, invocation.operands
    verb = operands[0] if operands else ""
    if program in LANGUAGE_OF_RUNNER:
        return None if verb in ("list", "init") or "-V" in arguments else program
    if program in ("node", "tsx"):
        if "--test" in arguments:
            return "node:test"
        return "script" if re.search(r"[.](?:test|spec)\.[cm]?[jt]s$", verb) else None
    if program == "cargo" and operands[:2] == ["nextest", "run"]:
        return "nextest"
    if f"{program} {verb}" in LANGUAGE_OF_RUNNER:
        if program == "go" and "-c" in arguments:
            return None
        is_django = program in ("manage.py", "django-admin", "django")
        return "unittest" if is_django else f"{program} test"
    if program in PACKAGE_MANAGERS:
        return program if _TEST_TASK.fullmatch(invocation.package_script) else None
    is_script = TEST_SCRIPT.fullmatch(program) or _OTHER_TEST_SCRIPT.fullmatch(program)
    return "script" if is_script else _build_tool(invocation)


def _build_tool(invocation: Invocation) -> str | None:
    program, arguments, tasks = invocation.program, invocation.arguments, invocation.tasks
    if program in ("mvn", "mvnw"):
        phases = {"test", "verify", "package", "install", "integration-test", "surefire:test"}
        return "maven" if phases.intersection(tasks) else None
    if program in ("gradle", "gradlew"):
        names = {task.rpartition(":")[2] for task in tasks}
        builds = names & {"check", "build"} and "-x" not in arguments
        return "gradle" if builds or any(n == "test" or n.endswith("Test") for n in names) else None
    if program in TASK_RUNNERS and "-n" not in arguments:
        tests = any(task == "check" or _TEST_TASK.fullmatch(task) for task in tasks)
        return program if tests else None
    return None
