"""Taking the lines of secret files out of what the Grep tool found.

The guard judges a call by the folder that it names, and cannot know which files will match. A glob
that excluded secrets could neither spare `.env.example` nor follow the owner's policy.
"""

import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from adapters.agents.messages import Message, part

# A line is `path:7:text`, or `path-7-text` for context, or either without its number.
AFTER_PATH_NUMBERED = re.compile(r"(?=([:-])\d+\1)")
AFTER_PATH_BARE = re.compile(r"[:-]")
BETWEEN_GROUPS = "--"
FILES_NAMED_MAX = 10


def without_secret_lines(hook: Message, may_read: Callable[[Path], bool]) -> Message | None:
    """The tool's response with those lines left out, or None if it has none."""
    asked, found, cwd = part(hook, "tool_input"), part(hook, "tool_response"), str(hook.get("cwd"))
    searched = os.path.expanduser(str(asked.get("path") or "").strip())  # noqa: PTH111
    if found.get("mode") != "content" or not found.get("content") or _is_file(cwd, searched):
        return None  # One file's lines carry no path, and the guard has judged that file.
    after_path = AFTER_PATH_NUMBERED if asked.get("-n", True) is True else AFTER_PATH_BARE
    is_file = cache(lambda name: _is_file(cwd, name))
    is_secret = cache(lambda name: not may_read(Path(cwd, name)))
    lines, kept = str(found["content"]).split("\n"), []
    secrets: set[str] = set()
    for line in lines:
        # A path may itself hold the separator, so every reading that names a file is judged.
        files = [name for end in after_path.finditer(line) if is_file(name := line[: end.start()])]
        secrets.update(filter(is_secret, files))
        if line == BETWEEN_GROUPS or (files and not any(map(is_secret, files))):
            kept.append(line)
    if len(kept) == len(lines):
        return None
    named = ", ".join(sorted(secrets)[:FILES_NAMED_MAX]) or "files that it cannot identify"
    note = f"[Automata's guard left out the lines of {named}, which may hold secrets.]"
    return found | {"content": "\n".join([*kept, note]), "numLines": len(kept)}


def _is_file(cwd: str, name: str) -> bool:
    return os.path.isfile(Path(cwd, name))  # noqa: PTH113 - `Path` raises for a long name
