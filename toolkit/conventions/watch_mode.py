"""Turning off a watch mode that a command asks for outright, which CI=true does not do."""

from pathlib import Path

from toolkit.conventions.command_trace import TracedCommand, trace
from toolkit.shell.runners import PACKAGE_MANAGERS
from toolkit.shell.splitter import separated_commands

_JEST = {
    **dict.fromkeys(("--watchAll", "--watchAll=true"), "--watchAll=false"),
    **dict.fromkeys(("--watch", "--watch=true"), "--watch=false"),
}
# For each runner, the words that make it watch, and the option that overrides each.
_OVERRIDES = {
    "jest": _JEST,
    "react-scripts test": _JEST,
    "vitest": dict.fromkeys(("watch", "dev", "--watch", "--watch=true", "-w"), "--run"),
    "mocha": dict.fromkeys(("--watch", "-w"), "--no-watch"),
}


def without_watching(command: str, folder: Path) -> str:
    """The command, with an option added if that makes its runner stop after one run."""
    if not any(name in command for name in (*PACKAGE_MANAGERS, *_OVERRIDES)):
        return command
    *_, (last_words, _) = separated_commands(command)
    if not last_words or not command.rstrip().rstrip("'\"").endswith(last_words[-1]):
        return command  # What is added would go to a comment or a redirection.
    wanted = _overrides(trace(command, folder))
    needs_dashes = "npm" in last_words and "--" not in last_words
    changed = " ".join([command.rstrip(), *(["--"] if needs_dashes else []), *wanted])
    # An option reaches only the last command of a script.
    return changed if wanted and not _overrides(trace(changed, folder)) else command


def _overrides(calls: list[TracedCommand]) -> list[str]:
    """The options that watching runners lack."""
    return [
        option
        for call in calls
        for word, option in _OVERRIDES.get(call.inner.runner or "", {}).items()
        if word in call.inner.arguments and option not in call.inner.arguments
    ]
