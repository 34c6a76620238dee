"""Whether a failing test keeps a command from doing all that it would have done.

The command is followed into the Makefile, package script or shell script that it hands over to.
"""

import re
from pathlib import Path

from toolkit.conventions.command_trace import (
    as_shell_command,
    make_goals,
    shell_script,
    tool_folder,
)
from toolkit.conventions.layout import ProjectLayout
from toolkit.shell.commands import Invocation, Step, runs_tests, steps_in
from toolkit.shell.makefile import MakeRule
from toolkit.shell.runners import PACKAGE_MANAGERS
from toolkit.testrunners.text import line

_DEPTH_MAX = 8  # Scripts that call scripts.
_CHECKS_NOTHING = frozenset({"cd", "export", "set", "source", ".", "echo", "printf", "fi", "}"})
_GIVES_UP = re.compile(
    r"\s--?(?:fail-?fast|bail)\b|(?:unittest|manage\.py test) -f\b"
    r"|\b(?:run-s|npm-run-all) "
    r"|\bpnpm(?!.{0,200}--no-bail) (?:.{0,200} )?(?:-r|--recursive|-F|--filter)\b"
)
_EXITS_ON_ERROR = re.compile(r"(?:\bset|sh) -[a-z]{0,5}e|-o errexit")
# An old make names no line. The word after the bracket is translated.
_MAKE_ERROR = line(
    r"g?make(?:\[\d+\])?: \*\*\* \[(?:[^\]\n]*:(?P<line>\d{1,9}): )?(?P<target>[^\]\n]+)\] "
)


def stops_early(commands: list[str], text: str, folder: Path | None) -> bool:
    """Whether a failure may have kept later tests from running.

    For a red run. `commands` holds the one that was given, then lines that it echoed.
    """
    command, *echoed = commands
    if any(_Trail("").stops(each, None) for each in echoed if runs_tests(each)):
        return True
    trail = _Trail(text if folder else "")
    return trail.stops(command, folder) or bool(trail.make_errors)


class _Trail:
    """The way from a command down to its runner. With no folder, no file is read."""

    def __init__(self, text: str) -> None:
        # Those not yet explained. The outermost make is the last to complain.
        self.make_errors = list(_MAKE_ERROR.finditer(text))

    def stops(
        self, command: str, folder: Path | None, depth: int = 0, *, strict: bool = False
    ) -> bool:
        """Whether a failure can cut this command short.

        `strict` is a shell that exits at the first error.
        """
        if depth > _DEPTH_MAX or _GIVES_UP.search(command):
            return True
        strict = strict or bool(_EXITS_ON_ERROR.search(command))
        steps = list(steps_in(command))
        checking = [step for step in steps if _checks(step)]
        # Tests did run, so if no step is a runner that we know, any of them may be one.
        may_test = _runs_tests if any(map(_runs_tests, steps)) else _checks
        testing = list(filter(may_test, steps))
        if not testing:
            return False
        if testing[-1] is not checking[-1]:
            return True  # The last step does not run, or its exit code hides the runner's.
        if any(strict or _guards_the_rest(step) for step in testing[:-1]):
            return True
        if not folder:
            return False
        for step in steps:
            followed = may_test(step)
            for invocation in step.invocations:
                if invocation.program == "cd":
                    folder = folder.joinpath(*invocation.operands[:1])
                elif followed and self._stops_in(invocation, folder, depth, strict):
                    return True
        return False

    def _stops_in(self, invocation: Invocation, folder: Path, depth: int, strict: bool) -> bool:
        if invocation.program == "make":
            return self._make_stops(invocation, tool_folder(folder, invocation), depth)
        if invocation.program in PACKAGE_MANAGERS:
            package, name = (
                ProjectLayout(tool_folder(folder, invocation)),
                invocation.package_script,
            )
            before, script, after = (
                package.package_field("scripts", f"{when}{name}") for when in ("pre", "", "post")
            )
            whole = " && ".join(filter(None, (before, script, after)))
            return self.stops(whole, package.root, depth + 1)
        script = shell_script(folder / invocation.path)
        return self.stops(script, folder, depth + 1, strict=strict)

    def _make_stops(self, make: Invocation, folder: Path, depth: int) -> bool:
        """Whether make stopped early.

        True unless the line that failed is known to be the last that make had to run.
        """
        if not self.make_errors or "-f" in make.arguments:
            return True
        error, rules = self.make_errors.pop(), ProjectLayout(folder).make_rules()
        if error["target"] != _last_to_run(rules, make_goals(make, rules)):
            return True
        recipe = rules[error["target"]].recipe
        last_failed = int(error["line"]) == max(recipe) if error["line"] else len(recipe) == 1
        command = as_shell_command(recipe[max(recipe)])
        return not last_failed or self.stops(command, folder, depth + 1)


def _checks(step: Step) -> bool:
    return any(each.program not in _CHECKS_NOTHING for each in step.invocations)


def _runs_tests(step: Step) -> bool:
    return any(each.runner for each in step.invocations)


def _guards_the_rest(step: Step) -> bool:
    return step.separator == "&&" or any(each.program == "exit" for each in step.invocations)


def _last_to_run(rules: dict[str, MakeRule], goals: list[str]) -> str | None:
    """The target whose recipe ends the run, past those that only name others."""
    earlier: set[str] = set()
    while goals and goals[-1] in rules:
        *before, last = goals
        while before:
            if (target := before.pop()) in rules and target not in earlier:
                earlier.add(target)
                before += rules[target].prerequisites
        if last in earlier:
            return None
        if rules[last].recipe:
            return last
        earlier.add(last)
        goals = rules[last].prerequisites
    return None
