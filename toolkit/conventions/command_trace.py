"""The programs that a test command starts, followed into package scripts, recipes and scripts."""

import os
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import dropwhile, pairwise
from pathlib import Path

from toolkit.conventions.layout import ProjectLayout
from toolkit.shell.commands import Invocation, invocations_in
from toolkit.shell.makefile import MakeRule
from toolkit.shell.runners import PACKAGE_MANAGERS
from toolkit.shell.splitter import separated_commands

_DEPTH_MAX = 8  # Scripts that call scripts.
_CALLS_MAX = 500
_SCRIPT_BYTES_MAX = 100_000
_SHEBANG = re.compile(r"#!.*sh\b")
_ASSIGNMENT = re.compile(r"\w+=")
_FOLDER_OPTIONS = ("-C", "--directory", "--prefix", "--dir", "--cwd")
_OTHER_PACKAGES = re.compile(r"-[rwF]|--(?:recursive|filter|workspaces?|ws|if-present)(?:=.*)?")
_MAKE_VARIABLE = re.compile(r"\$[({](\w+)[)}]")
# What decides at run time whether a program is started, or where it is looked for.
_UNPREDICTABLE = re.compile(r"\|\||\(\)|PATH\b|\b(?:if|case|while|until|for|ifn?eq|ifn?def)\s")
# These install nothing, so what is missing before them is missing after them.
_ONLY_CHECKS = frozenset(
    "cd echo printf true set ruff mypy flake8 black isort pylint pyright eslint prettier tsc"  # noqa: SIM905
    " biome pytest unittest jest vitest mocha".split()
)


@dataclass(frozen=True)
class TracedCommand:
    """One simple command."""

    words: list[str]
    folder: Path
    bins: tuple[Path, ...] = ()  # What package managers have put before PATH.
    in_script: bool = False  # In a shell script of the project's.
    certain: bool = True  # It must succeed, and nothing before it can change what it finds.
    followed: bool = False  # It hands over to the calls after it.

    @cached_property
    def inner(self) -> Invocation:
        """The program behind any wrappers, such as the pytest of `uv run python -m pytest`."""
        found = invocations_in(shlex.join(self.words))
        return found[0] if found else Invocation(self.words[0], self.words[1:])

    @property
    def only_checks(self) -> bool:
        return self.inner.program in _ONLY_CHECKS

    @property
    def package(self) -> ProjectLayout | None:
        """The one package whose script it asks for, if it asks for one."""
        tool = self.inner
        own = tool.arguments[: tool.arguments.index("--")] if "--" in tool.arguments else None
        verbs = ("run", "run-script") if tool.program == "bun" else ("run", "run-script", "test")
        if tool.program not in PACKAGE_MANAGERS or "".join(tool.operands[:1]) not in (*verbs, "t"):
            return None
        if any(map(_OTHER_PACKAGES.fullmatch, tool.arguments if own is None else own)):
            return None
        folder = tool_folder(self.folder, tool)
        return ProjectLayout(nearest_with(folder, "package.json") or folder)


def trace(command: str, folder: Path) -> list[TracedCommand]:
    """The simple commands that a command would start, in order. Nothing is run."""
    tracer = _Tracer()
    tracer.command(command, TracedCommand([], folder), depth=0)
    return tracer.calls


class _Tracer:
    def __init__(self) -> None:
        self.calls: list[TracedCommand] = []
        self._pristine = True  # No call so far can have installed or activated anything.

    def command(self, command: str, outer: TracedCommand, depth: int) -> None:
        certain = outer.certain and not _UNPREDICTABLE.search(command)
        folders = [outer.folder]  # One for each subshell that is open.
        for written, separator in separated_commands(command):
            if depth > _DEPTH_MAX or len(self.calls) > _CALLS_MAX:
                return
            if words := list(dropwhile(_ASSIGNMENT.match, written)):
                sure = certain and self._pristine and separator in ("&&", ")", "")
                self._add(replace(outer, words=words, folder=folders[-1], certain=sure), depth)
                if words[0] == "cd":
                    certain &= len(words) == 2 and is_literal(words[1])
                    folders[-1] = Path(os.path.normpath(folders[-1] / words[-1]))
            certain &= separator != "$("
            if separator in ("(", "$("):
                folders.append(folders[-1])
            elif separator == ")" and len(folders) > 1:
                folders.pop()

    def _add(self, call: TracedCommand, depth: int) -> None:
        commands, within = _handed_over(call)
        self.calls.append(replace(call, followed=bool(commands)))
        for command in commands:
            self.command(command, within, depth + 1)
        self._pristine &= bool(commands) or call.only_checks


def _handed_over(call: TracedCommand) -> tuple[list[str], TracedCommand]:
    """The commands that a call has a shell run, and their surroundings."""
    words, tool = call.words, call.inner
    if words[0].rpartition("/")[2] in ("sh", "bash", "dash", "zsh") and words[1:2] == ["-c"]:
        return words[2:3], call
    call = replace(call, certain=call.certain and words[0] == tool.path)  # No wrapper's PATH.
    if package := call.package:
        return _package_scripts(call, package)
    if tool.program == "make" and "-f" not in tool.arguments:
        project = ProjectLayout(tool_folder(call.folder, tool))
        rules = project.make_rules()
        lines = _recipes(rules, make_goals(tool, rules), set())
        certain = call.certain and not _UNPREDICTABLE.search(project.makefile())
        return lines, replace(call, folder=project.root, certain=certain)
    script = shell_script(call.folder / tool.path)
    return [script] if script else [], replace(call, in_script=True, certain=False)


def _package_scripts(
    call: TracedCommand, package: ProjectLayout
) -> tuple[list[str], TracedCommand]:
    name, operands = call.inner.package_script, call.inner.operands
    before, script, after = (
        package.package_field("scripts", w + name) for w in ("pre", "", "post")
    )
    passed = operands[2 if operands[0].startswith("run") else 1 :]
    whole = f"{script} {shlex.join(word for word in passed if word != '--')}"
    bins = [folder / "node_modules/.bin" for folder in (package.root, *package.root.parents)]
    certain = call.certain and not nearest_with(
        package.root, ".pnp.cjs"
    )  # Yarn has no such folder.
    within = replace(call, folder=package.root, bins=(*bins, *call.bins), certain=certain)
    return list(filter(None, (before, whole, after))) if script else [], within


def _recipes(rules: dict[str, MakeRule], goals: list[str], made: set[str]) -> list[str]:
    lines = []
    for goal in goals:
        if goal in rules and goal not in made and len(made) < _CALLS_MAX:
            made.add(goal)
            lines += _recipes(rules, rules[goal].prerequisites, made)
            lines += map(as_shell_command, rules[goal].recipe.values())
    return lines


def as_shell_command(recipe: str) -> str:
    return _MAKE_VARIABLE.sub(r"$\1", recipe).replace("$MAKE ", "make ")


def make_goals(make: Invocation, rules: dict[str, MakeRule]) -> list[str]:
    goals = [task for task in make.tasks if "=" not in task and not task.isdigit()]
    return goals or [target for target in rules if not target.startswith(".")][:1]


def is_literal(word: str) -> bool:
    return not re.search(r"[$~*?]", word)


def nearest_with(folder: Path, *names: str) -> Path | None:
    above = (folder, *folder.parents)
    return next((f for f in above if any(os.path.exists(f / name) for name in names)), None)  # noqa: PTH110


def tool_folder(folder: Path, invocation: Invocation) -> Path:
    """Where the tool is told to work."""
    words = [part for word in invocation.arguments for part in word.split("=", 1)]
    return folder.joinpath(*(word for before, word in pairwise(words) if before in _FOLDER_OPTIONS))


def shell_script(path: Path) -> str:
    """The text of a shell script, or nothing for any other kind of program."""
    with suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size <= _SCRIPT_BYTES_MAX:
            text = path.read_text("utf-8-sig", "replace")
            return text if path.suffix == ".sh" or _SHEBANG.match(text) else ""
    return ""
