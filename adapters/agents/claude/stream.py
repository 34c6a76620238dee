"""Claude Code's stream as facts: tool calls and usage, never the agent's words."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from adapters.agents.messages import CallFacts, Message, count, part, text_of
from events.base import Event
from events.turns import ToolCalled, ToolFinished, UsageObserved
from events.values import Window

EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d+)")
TOKENS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


def tokens_in(usage_by_model: Message) -> int:
    return sum(count(part(usage), kind) for usage in usage_by_model.values() for kind in TOKENS)


class FactReader(CallFacts):
    """Reads one stream, live or recorded."""

    def __init__(
        self, mission: str, root: str = "", cwd: str = "", scrub: Callable[[str], str] = str
    ) -> None:
        super().__init__(mission, root, cwd, scrub)
        self._seen: set[str] = set()

    def read(self, message: Message) -> list[Event]:
        self.time = _time_of(message) or self.time
        match message.get("type"):
            case "system" if message.get("subtype") == "init":
                self._cwd = str(message.get("cwd", self._cwd))
                self._root = self._root or self._cwd
            case "system" if message.get("subtype") == "compact_boundary":
                if not message.get("parent_tool_use_id"):  # A subagent's costs the worker nothing.
                    return [self.compacted(count(part(message, "compact_metadata"), "pre_tokens"))]
            case "assistant":
                return [*self._calls(blocks(message, "tool_use"))]
            case "user":
                return [self._result(block) for block in blocks(message, "tool_result")]
            case "rate_limit_event":
                return [_usage(part(message, "rate_limit_info"))]
        return []

    def _calls(self, calls: Iterable[Message]) -> Iterator[ToolCalled]:
        for block in calls:
            if (call := str(block.get("id"))) not in self._seen:
                self._seen.add(call)
                yield self.called(call, str(block.get("name")), part(block, "input"))

    def _result(self, block: Message) -> ToolFinished:
        call = str(block.get("tool_use_id"))
        if not block.get("is_error"):
            return self.finished(call, None, 0)
        text = text_of(block.get("content"))
        exited = EXIT_CODE.match(text)
        return self.finished(call, text, int(exited[1]) if exited else None)


def blocks(message: Message, kind: str) -> list[Message]:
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
