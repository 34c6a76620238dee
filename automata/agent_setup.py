"""Which of the user's own hooks and permission rules would hold up an unattended Claude Code."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from adapters.agents.claude.interference import CHANGING_TOOLS
from adapters.agents.messages import Message, part

SCRIPT = re.compile(r"[^\s$*?`|;&<>=]+\.(?:py|sh|bash|js|mjs|cjs|ts|rb|pl)")


def obstacles(settings: Message, folder: Path) -> Iterator[str]:
    """`settings` are the effective ones, as Claude Code gives them."""
    permissions = part(settings, "permissions")
    if asked := permissions.get("ask"):
        rules = ", ".join(map(str, asked))
        yield f"permissions.ask lists {rules}: nobody is there to answer, so those calls are denied"
    for rule in map(str, permissions.get("deny") or ()):
        if rule.removesuffix("(*)").removesuffix("(**)") in (*CHANGING_TOOLS, "Read", "*"):
            yield f"permissions.deny lists {rule}, which the worker needs"
    for event, groups in part(settings, "hooks").items():
        for hook in (hook for group in groups for hook in part(group).get("hooks") or ()):
            for script in _scripts(str(part(hook).get("command", ""))):
                if not os.path.exists(folder / script):  # noqa: PTH110 - `Path` can raise
                    yield f"your {event} hook runs {script}, which does not exist"


def _scripts(command: str) -> list[str]:
    with suppress(ValueError):  # Quotes that do not pair.
        words = shlex.split(command)
        here = (re.sub(r"\$\{?CLAUDE_PROJECT_DIR\}?", ".", word) for word in words[:3])
        found = [os.path.expanduser(word) for word in here if SCRIPT.fullmatch(word)]  # noqa: PTH111
        # A bare name in first place is sought on PATH, and after `cd` the folder is another.
        return [] if words[:1] == ["cd"] else [s for s in found if "/" in s or s != words[0]]
    return []
