"""Writing two commands as one line that a person can read and run."""

import re
import shlex

PLAIN_COMMAND = re.compile(r"[\w ./=:,@%+-]+")


def both_must_pass(first: str, second: str) -> str:
    """Both always run, each in a shell of its own, so `|| true` in one cannot reach the other."""
    if not second:
        return first
    return f"{_enclosed(first)}; owners=$?; {_enclosed(second)} && exit $owners"


def _enclosed(command: str) -> str:
    command = command.strip()
    return f"({command})" if PLAIN_COMMAND.fullmatch(command) else f"sh -c {shlex.quote(command)}"
