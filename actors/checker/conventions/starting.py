"""Telling a test command that cannot start from tests that fail."""

import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from projections.test_commands import runs_tests

_NOT_EXECUTED = (126, 127)  # The shell's exit codes.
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
_INSTALL = ". Install it or activate its environment; in a mission's worktree, `prepare` does that."
_LAUNCHER = re.compile(r"(?:\S*/)?(?:(?:ba|da|z)?sh|g?make(?:\[\d+\])?|env|timeout)")
_MAKE_LACKS_PROGRAM = re.compile(r"\] Error 12[67]$", re.MULTILINE)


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


def could_not_start(command: str, exit_code: int, stdout: str, stderr: str) -> str | None:
    """Why a finished run never reached the project's code. Missing code is the agent's to write."""
    if exit_code == 0:
        return None
    ending = f"{stderr[-8000:]}\n{stdout[-8000:]}"
    lines = [line.strip()[:300] for line in ending.splitlines()]
    reason = None if _TESTS_RAN.search(ending) else next(filter(_TOOL_REFUSAL.match, lines), None)
    if exit_code in _NOT_EXECUTED or _MAKE_LACKS_PROGRAM.search(ending):
        for refusal in filter(None, map(_SHELL_REFUSAL.match, lines)):
            # A test script that did start may be calling the program that the agent is to write.
            if _LAUNCHER.fullmatch(refusal["who"]) or runs_tests(f"{refusal['what']} test"):
                reason = refusal.string + (_INSTALL if "not found" in refusal.string else "")
    return reason and f"The test command `{command[:200]}` cannot start: {reason}"
