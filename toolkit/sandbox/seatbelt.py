"""Rules as a Seatbelt profile, for macOS. In a profile, the last rule that matches decides."""

from pathlib import Path

from toolkit.sandbox.rules import Rules, in_order, pinned

PROGRAM = "/usr/bin/sandbox-exec"
_START = (
    "(version 1)",
    "(allow default)",
    "(deny file-write*)",
    '(allow file-write* (subpath "/dev"))',
    # Each of these has another process act for the command.
    "(deny appleevent-send)",
    "(deny lsopen)",
    "(deny job-creation)",
    "(deny signal)",
    "(allow signal (target same-sandbox))",
    '(allow process-exec (literal "/bin/ps") (with no-sandbox))',  # It is setuid.
)
# Names and sizes stay readable, or no path to a worktree in the state folder could be resolved.
_CLOSED = ("(deny file-read-data file-write* {0})", "(deny network-outbound {1})")
_OPEN = ("(allow file-read-data {0})", "(allow network-outbound {1})")
_LINES = {
    "write": (*_OPEN, "(allow file-write* {0})"),
    "read": (*_OPEN, "(deny file-write* {0})"),
    "git": (*_OPEN, "(deny file-write* {0})"),
    "secret": _CLOSED,
    "hidden": _CLOSED,
}


def arguments(rules: Rules) -> list[str]:
    """The Seatbelt command line.

    To be followed by the command. Paths are parameters, so that none needs quoting.
    """
    lines, paths = list(_START), []

    def parameter(path: Path) -> str:
        paths.append(path)
        return f'(param "P{len(paths)}")'

    for path, access in in_order(rules):
        below = f"(subpath {parameter(path)})"
        lines += (line.format(below, f"(remote unix-socket {below})") for line in _LINES[access])
    lines += (f"(deny file-write-unlink (literal {parameter(path)}))" for path in pinned(rules))
    values = [f"-DP{number}={path}" for number, path in enumerate(paths, 1)]
    return [PROGRAM, "-p", "\n".join(lines), *values, "--"]
