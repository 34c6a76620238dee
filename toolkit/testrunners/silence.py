"""Runners that should have reported and did not, as when code exits on import."""

import re

from toolkit.shell.commands import runners_in
from toolkit.testrunners.runners.known import RUNNERS
from toolkit.testrunners.runners.tally import Tally
from toolkit.testrunners.text import line

_ALWAYS_SUMMARISE = {name for name, runner in RUNNERS.items() if runner.always_summarises}
# With its output sent elsewhere or in another format, a runner's silence means nothing.
_OTHER_OUTPUT = re.compile(
    r">(?!&)|(?<!\|)\|(?!\|| ?tee | ?cat\b)|--json|no:terminal|--format"
    r"|(?:reporters?|\s-R)[ =](?!(?:spec|verbose|default|list)\b)"
)
# With -qq, -s and a -r of its own, pytest prints nothing but a mark for each test.
_NO_TOTALS = re.compile(r"\s-[a-z]{0,5}qq|\s-q -q")
_NO_LISTING = re.compile(r"\s-r|--no-summary")
_DOTS = line(r"[sxX]*+\.[.sxX]*+(?: ++\[[ \d/]++\])?$")
_ECHOED_SCRIPT = line(r"[>$+] (.{1,500})$")
_ECHOED_RECIPE = line(r"(\S.{0,500})$")
# Of two runners in an `if` or around `||` only one runs, and Django can hand over to pytest.
_ALTERNATIVES = re.compile(r"\|\||\b(?:if|case) |manage\.py")


def commands_run(command: str, text: str) -> list[str]:
    """The command, and the scripts or recipes that npm or make echoed as it began."""
    launched = runners_in(command)
    if launched and launched <= _ALWAYS_SUMMARISE:
        return [command]
    echoed = _ECHOED_RECIPE if "make" in launched else _ECHOED_SCRIPT
    return [command, *echoed.findall(text[:2000])[:10]]


def silent_runners(commands: list[str], heard: list[Tally], text: str) -> list[str]:
    if heard and any(map(_ALTERNATIVES.search, commands)):
        return []
    audible = [command for command in commands if not _OTHER_OUTPUT.search(command)]
    expected = {runner for command in audible for runner in runners_in(command)}
    only_dots = any(_NO_TOTALS.search(each) and _NO_LISTING.search(each) for each in audible)
    if only_dots and _DOTS.search(text):
        expected.discard("pytest")
    return sorted((expected & _ALWAYS_SUMMARISE) - {tally.runner for tally in heard})
