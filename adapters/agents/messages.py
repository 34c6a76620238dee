"""Reading what an agent prints: JSON of any shape, and its tool calls as facts."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from events.turns import ContextCompacted, ToolCalled, ToolFinished
from toolkit.shell.activity import OMITTED, outline, reading_in
from toolkit.shell.commands import runs_tests

Message = dict[str, Any]
TARGET_CHARS = 2000
ERROR_CHARS = 300
READS_MAX = 40
SECRET_CHARS_MAX = 4000


def parse(line: bytes) -> Message:
    """One line of output as a message.

    Empty for anything but a JSON object. Unlike msgspec, `json` takes half an emoji.
    """
    try:
        message = json.loads(line.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}


def part(message: Any, *keys: str) -> Message:
    """The object at that place, or an empty one: every field of a stream is optional."""
    for key in keys:
        message = message.get(key) if isinstance(message, dict) else None
    return message if isinstance(message, dict) else {}


def count(message: Message, key: str) -> int:
    value = message.get(key)
    return value if isinstance(value, int) and value > 0 else 0


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(str(part(block).get("text", "")) for block in content)
    return str(content or "")


def hook_output(event: str, **fields: object) -> Message:
    """A hook's answer, in the form that Claude Code and Codex share."""
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def denial(reason: str) -> Message:
    return hook_output("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason)


def call_key(tool: str, tool_input: Mapping[str, Any]) -> str:
    """Equal for calls that do the same."""
    meaning = {key: value for key, value in tool_input.items() if key != "description"}
    return hashlib.sha256(json.dumps([tool, meaning], sort_keys=True).encode()).hexdigest()[:12]


def call_target(tool: str, tool_input: Mapping[str, Any], root: str, cwd: str) -> str:
    """The command, or the path: relative to `root` if it lies there."""
    if tool == "Bash":
        return str(tool_input.get("command", ""))
    named = (tool_input.get(key) for key in ("file_path", "notebook_path", "path"))
    if not (given := next(filter(None, named), None)):
        return ""
    path = PurePosixPath(os.path.normpath(PurePosixPath(cwd, str(given))))
    return str(path.relative_to(root) if root and path.is_relative_to(root) else path)


def scrubbed_start(text: str, length: int, scrub: Callable[[str], str]) -> str:
    """Scrubbed before it is cut, since half a secret would not be recognised."""
    return scrub(text[: length + SECRET_CHARS_MAX])[:length]


def _files_named(pattern: str, folder: str) -> list[str]:
    """Only a pattern's last part is expanded, so that no tree is searched."""
    path = Path(os.path.normpath(Path(folder, pattern)))
    try:
        matches = sorted(path.parent.glob(path.name)) if "*" in path.name else [path]
        return [str(each) for each in matches[:READS_MAX] if each.is_file()]
    except (OSError, ValueError):  # It was no file's name.
        return []


class CallFacts:
    """Tool calls as events. Tools go by Claude Code's names, whichever agent calls them."""

    def __init__(
        self, mission: str, root: str = "", cwd: str = "", scrub: Callable[[str], str] = str
    ) -> None:
        self._mission, self._root, self._cwd, self._scrub = mission, root, cwd, scrub
        self.open_calls: dict[str, str] = {}  # Id -> tool.
        self.time = 0.0
        self._moved_to = ""  # By the last command with a `cd`.

    def called(self, call: str, tool: str, given: Mapping[str, Any]) -> ToolCalled:
        self.open_calls[call] = tool
        target = call_target(tool, given, self._root, self._cwd)
        shown, key = scrubbed_start(target, TARGET_CHARS, self._scrub), call_key(tool, given)
        if tool != "Bash":
            return ToolCalled(self._mission, call, tool, key, shown, time=self.time)
        # Scrubbed first too, since the outline quotes words anew.
        brief = scrubbed_start(outline(self._scrub(target)), TARGET_CHARS, self._scrub) or OMITTED
        facts = (runs_tests(target), "" if brief == shown else brief, self._files_read(target))
        return ToolCalled(self._mission, call, tool, key, shown, *facts, time=self.time)

    def _files_read(self, command: str) -> tuple[str, ...]:
        """Those that exist. An earlier `cd` may still hold, so a name must fit only one folder."""
        reading = reading_in(command)
        found: list[str] = []
        folders = {self._cwd, self._moved_to or self._cwd}
        for name in reading.paths[:READS_MAX] if self._cwd else ():
            fitting = {tuple(_files_named(name, folder)) for folder in folders} - {()}
            found += fitting.pop() if len(fitting) == 1 else ()
        if reading.folder:
            self._moved_to = os.path.normpath(PurePosixPath(self._cwd, reading.folder))
        paths = (call_target("Read", {"path": path}, self._root, self._cwd) for path in found)
        return tuple(map(self._scrub, dict.fromkeys(paths)))[:READS_MAX]

    def compacted(self, tokens: int = 0) -> ContextCompacted:
        return ContextCompacted(self._mission, tokens, time=self.time)

    def finished(self, call: str, error: str | None, exit_code: int | None) -> ToolFinished:
        bash = self.open_calls.pop(call, "") == "Bash"
        error = error and scrubbed_start(error, ERROR_CHARS, self._scrub)
        return ToolFinished(self._mission, call, error, exit_code if bash else None, time=self.time)
