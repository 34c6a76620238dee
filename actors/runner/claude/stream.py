"""Claude Code's stream as facts: tool calls and usage, never the agent's words."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from events.base import Event
from events.turns import ToolCalled, ToolFinished, UsageObserved
from events.values import Window
from projections.test_commands import runs_tests

Message = dict[str, Any]
TARGET_CHARS = 2000
ERROR_CHARS = 300
EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d+)")


def parse(line: bytes) -> Message:
    """Empty for anything but a JSON object. Unlike msgspec, `json` takes half an emoji."""
    try:
        message = json.loads(line.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}


def part(message: Any, *keys: str) -> Message:
    """The object at that place, or an empty one: every field of the stream is optional."""
    for key in keys:
        message = message.get(key) if isinstance(message, dict) else None
    return message if isinstance(message, dict) else {}


def call_key(tool: str, tool_input: Mapping[str, Any]) -> str:
    meaning = {key: value for key, value in tool_input.items() if key != "description"}
    return hashlib.sha256(json.dumps([tool, meaning], sort_keys=True).encode()).hexdigest()[:12]


def call_target(tool: str, tool_input: Mapping[str, Any], root: str, cwd: str) -> str:
    if tool == "Bash":
        return str(tool_input.get("command", ""))
    named = (tool_input.get(key) for key in ("file_path", "notebook_path", "path"))
    if not (given := next(filter(None, named), None)):
        return ""
    path = PurePosixPath(os.path.normpath(PurePosixPath(cwd, str(given))))
    return str(path.relative_to(root) if root and path.is_relative_to(root) else path)


class FactReader:
    """`scrub` comes before any cut, which could otherwise leave half a secret unrecognised."""

    def __init__(
        self, mission: str, root: str = "", cwd: str = "", scrub: Callable[[str], str] = str
    ) -> None:
        self._mission, self._root, self._cwd, self._scrub = mission, root, cwd, scrub
        self.open_calls: dict[str, str] = {}  # Id -> tool.
        self._seen: set[str] = set()
        self.time = 0.0

    def read(self, message: Message) -> list[Event]:
        self.time = _time_of(message) or self.time
        match message.get("type"):
            case "system" if message.get("subtype") == "init":
                self._cwd = str(message.get("cwd", self._cwd))
                self._root = self._root or self._cwd
            case "assistant":
                return [*self._calls(_blocks(message, "tool_use"))]
            case "user":
                return [self._result(block) for block in _blocks(message, "tool_result")]
            case "rate_limit_event":
                return [_usage(part(message, "rate_limit_info"))]
        return []

    def _calls(self, blocks: Iterable[Message]) -> Iterator[ToolCalled]:
        for block in blocks:
            call, tool, given = str(block.get("id")), str(block.get("name")), part(block, "input")
            if call in self._seen:
                continue
            self._seen.add(call)
            self.open_calls[call] = tool
            target = call_target(tool, given, self._root, self._cwd)
            tests = tool == "Bash" and runs_tests(target)
            target = self._cut(target, TARGET_CHARS)
            key = call_key(tool, given)
            yield ToolCalled(self._mission, call, tool, key, target, tests, time=self.time)

    def _result(self, block: Message) -> ToolFinished:
        call = str(block.get("tool_use_id"))
        bash = self.open_calls.pop(call, "") == "Bash"
        if not block.get("is_error"):
            return ToolFinished(self._mission, call, None, 0 if bash else None, time=self.time)
        text = text_of(block.get("content"))
        code = int(found[1]) if bash and (found := EXIT_CODE.match(text)) else None
        return ToolFinished(self._mission, call, self._cut(text, ERROR_CHARS), code, time=self.time)

    def _cut(self, text: str, length: int) -> str:
        return self._scrub(text[: length + 4000])[:length]


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(str(part(block).get("text", "")) for block in content)
    return str(content or "")


def _blocks(message: Message, kind: str) -> list[Message]:
    content = part(message, "message").get("content")
    return [b for b in content if part(b).get("type") == kind] if isinstance(content, list) else []


def _time_of(message: Message) -> float | None:
    try:
        return datetime.fromisoformat(message.get("timestamp") or message["written_at"]).timestamp()
    except (KeyError, TypeError, ValueError):
        return None


def _usage(info: Message) -> UsageObserved:
    given = {str(info.get("rateLimitType", "usage")): info} | part(info, "unifiedWindows")
    windows = {}
    for name, window in given.items():
        match window:
            case {"utilization": int() | float() as used, "resetsAt": int() | float() as resets}:
                windows[name] = Window(float(used), float(resets))
    windows.pop("overage", None)
    return UsageObserved(windows, info.get("isUsingOverage") is True)
