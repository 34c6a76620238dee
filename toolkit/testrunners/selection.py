"""Turning a test command into one that runs only some of its tests."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path

from toolkit.conventions.command_trace import TracedCommand, make_goals, nearest_with, trace
from toolkit.conventions.layout import ProjectLayout, runner_operands
from toolkit.shell.splitter import split_commands
from toolkit.testrunners.filters import FILTERS, TestFilter, Wanted

TESTS_MAX = 200
_OPTIONS_CHARS_MAX = 30_000  # The command is one argument of the shell's.
_CONFIG_OPTIONS = ("-c", "--config", "--config-file")
# What may give a recipe other surroundings than a plain shell has.
_SHAPES_RECIPES = re.compile(r"\b(?:export|include|SHELL|PATH|ifn?eq|ifn?def)\b")


def narrowed(
    command: str,
    folder: Path,
    environment: Mapping[str, str],
    declared: Iterable[Wanted],
    ids: Iterable[str],
) -> str:
    """The command for these tests, known from the source or by the runner's own ids.

    Empty unless the command starts exactly one runner, which can select and can be reached.
    """
    runners = _runners(command, folder)
    if len(runners) != 1 or not (rule := FILTERS.get(runners[0].inner.runner or "")):
        return ""
    runner = runners[0].inner
    tests = sorted({test for test in (*declared, *map(rule.from_id, ids)) if test.name})
    conflicts = any(re.fullmatch(rule.conflicts, word) for word in runner.arguments)
    if conflicts or not 0 < len(tests) <= TESTS_MAX:
        return ""
    variables = (f"{name}={value}" for name, value in environment.items())
    settings = (command, *variables, *_settings(runners[0], rule))
    if rule.own_filter and any(re.search(rule.own_filter, text) for text in settings):
        return ""
    options = shlex.join(rule.options(tests, runner.arguments))
    if not 0 < len(options) <= _OPTIONS_CHARS_MAX or "\0" in options:
        return ""
    found = _with_options(command, folder, options)
    if not found and runner.runner == "pytest":  # It takes options through any wrapper.
        return f'export PYTEST_ADDOPTS="$PYTEST_ADDOPTS "{shlex.quote(options)}; {command}'
    return found


def _runners(command: str, folder: Path) -> list[TracedCommand]:
    return [call for call in trace(command, folder) if call.inner.runner and not call.followed]


def _settings(runner: TracedCommand, rule: TestFilter) -> Iterator[str]:
    """The texts of the files that the runner may take its settings from."""
    words = [part for word in runner.inner.arguments for part in word.split("=", 1)]
    named = (word for before, word in pairwise(words) if before in _CONFIG_OPTIONS)
    yield ProjectLayout(runner.folder).read(*named)
    scopes = (runner.folder / word for word in runner_operands(shlex.join(runner.words)))
    folders = {each for scope in (runner.folder, *scopes) for each in (scope, *scope.parents)}
    top = nearest_with(runner.folder, ".git") or runner.folder
    for folder in folders:
        if folder.is_relative_to(top) and os.path.isdir(folder):  # noqa: PTH112 - it never raises
            files = (file for pattern in rule.settings for file in folder.glob(pattern))
            yield from (ProjectLayout(folder).read(file.name) for file in files)


def _with_options(command: str, folder: Path, options: str) -> str:
    """The command with the options given to its runner, or nothing if there is no sure way."""
    for step in split_commands(command):
        calls = trace(step.source, folder)
        if calls and calls[0].words[0] == "cd":
            folder = folder.joinpath(*calls[0].words[1:2])
        elif _runners(step.source, folder):
            if step.substitutions or step.inputs or command.count(step.source) != 1:
                return ""
            changed = _step_with_options(step.source, calls[0], options)
            return changed and command.replace(step.source, changed)
    return ""


def _step_with_options(source: str, call: TracedCommand, options: str) -> str:
    if not call.followed:
        if call.inner.runner != "node:test":
            return f"{source} {options}"
        # After a file's name, Node would take them for more files.
        changed, times = re.subn(r"(?<=\s)--test(?!\S)", lambda _: f"--test {options}", source)
        return changed if times == 1 else ""
    if package := call.package:
        return _script_with_options(source, call, package, options)
    return _recipe_with_options(source, call, options)


def _script_with_options(
    source: str, call: TracedCommand, package: ProjectLayout, options: str
) -> str:
    name, tool = call.inner.package_script, call.inner
    before, script, after = (
        package.package_field("scripts", when + name) for when in ("pre", "", "post")
    )
    script = script.strip()
    changed = _with_options(script, package.root, options)
    if changed == f"{script} {options}":
        dashes = " --" if tool.program == "npm" and "--" not in tool.arguments else ""
        return f"{source}{dashes} {options}"
    # Arguments would reach only the script's end, so it is run as its package manager would.
    is_bare = source.split()[0] == tool.path and tool.arguments in ([name], ["run", name])
    if not (changed and is_bare and package.root == call.folder) or before or after:
        return ""
    return "" if "npm_" in script else f'(PATH="$PWD/node_modules/.bin:$PATH"; {changed}\n)'


def _recipe_with_options(source: str, call: TracedCommand, options: str) -> str:
    """A make target that is one plain line, and needs no other, is run without make."""
    project = ProjectLayout(call.folder)
    if not re.fullmatch(r"make(?: -s)?(?: \w[\w-]*)?", source):
        return ""
    rules = project.make_rules()
    (rule,) = (rules[goal] for goal in make_goals(call.inner, rules))
    recipe, *more = rule.recipe.values() or [""]
    is_plain = not (more or rule.prerequisites or rule.may_fail or "$" in recipe)
    if not is_plain or _SHAPES_RECIPES.search(project.makefile()):
        return ""
    changed = _with_options(recipe, call.folder, options)
    return changed and f"({changed}\n)"
