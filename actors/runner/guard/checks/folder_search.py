"""Whether `grep -r` or `rg` over a folder would print lines of a secret file in it.

This check alone reads files. To deny every search of a folder that holds a `.env` would stop the
commonest call there is. It does not go below the folder, since that would be a scan of the tree.
"""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase

from actors.runner.guard.call import Call
from actors.runner.guard.expansion import MARK
from actors.runner.guard.rules import listed

BYTES_READ_MAX = 100_000
PATTERN_CHARACTERS_MAX = 10_000  # A longer one is taken to match.
# One step of a pattern, in grep's basic or extended syntax.
_STEP = r"""(?sx)
    (?: \\[\w<>] | \[.{0,80}?\]\]? | \\?[()+] | [.^$] | \\?(?P<literal>.) )
    (?P<count> \\?[?*] | \\?\{[\d,]{1,9}\\?\} )?
"""


def read_matching_secrets(call: Call, folders: list[str]) -> None:
    patterns = call.values("-e", "--regexp") or call.operands[:1]
    for folder in map(call.path, folders):
        for name in _secret_names(folder):
            path = f"{folder}/{name}"
            if _is_searched(call, name) and _may_print(call, patterns, _start_of(path)):
                call.read(path, printed=True, how="would print secrets unless it excludes")


def _secret_names(folder: str) -> list[str]:
    try:
        names = [] if MARK in folder else os.listdir(folder)  # noqa: PTH208
    except OSError:
        return []
    return [name for name in names if listed("secret-name", name.lower())]


def _start_of(path: str) -> str:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):  # noqa: PTH113
        return ""  # Such as a virtual environment called .env, or a pipe that would never end.
    with open(path, "rb") as file:  # noqa: PTH123
        return file.read(BYTES_READ_MAX).decode(errors="replace")


def _is_searched(call: Call, name: str) -> bool:
    """By the call's own options. `rg` may also pass over what git ignores, which is not asked."""
    globs = call.values("--include", "-g", "--glob")
    excluded = call.values("--exclude") + [glob[1:] for glob in globs if glob.startswith("!")]
    included = [glob for glob in globs if not glob.startswith("!")]
    if any(fnmatchcase(name, glob.removeprefix("**/")) for glob in excluded):
        return False
    if included:
        return any(fnmatchcase(name, glob.removeprefix("**/")) for glob in included)
    if call.name != "rg":
        return True
    shows_hidden = call.has("--hidden", "-.") or len(call.values("-u", "--unrestricted")) > 1
    return not call.has("-t", "--type") and (shows_hidden or not name.startswith("."))


def _may_print(call: Call, patterns: list[str], text: str) -> bool:
    """Whether the text holds every literal part of a pattern. No pattern is run: it could hang."""
    if not text:
        return False
    if call.has("-v", "--invert-match") or sum(map(len, patterns)) > PATTERN_CHARACTERS_MAX:
        return True
    if call.has("-i", "--ignore-case", "-S", "--smart-case"):
        text, patterns = text.lower(), [pattern.lower() for pattern in patterns]
    if call.has("-F", "--fixed-strings") or call.name == "fgrep":
        return any(pattern in text for pattern in patterns)
    branches = [branch for pattern in patterns for branch in re.split(r"\\?\|", pattern)]
    return any(all(part in text for part in _literal_parts(branch)) for branch in branches)


def _literal_parts(pattern: str) -> list[str]:
    """`API_[A-Z]+\\.KEY` has `API_` and `.KEY`."""
    parts = [""]
    for step in re.finditer(_STEP, pattern):
        if step["literal"] and not step["count"]:
            parts[-1] += step["literal"]
        else:
            parts.append("")
    return parts
