"""Codex's own record of a conversation.

Its stream gives usage only when a turn ends, and leaves out the commands that its sandbox
refused. This file has both as they happen.
"""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from adapters.agents.messages import Message, count, parse, part
from events.turns import UsageObserved
from events.values import Window
from projections.rules.roles import Price


class Usage(Struct, frozen=True):
    """A conversation's running total. `input` includes `cached`, and `output` the reasoning."""

    input: int = 0
    cached: int = 0
    output: int = 0

    @property
    def tokens(self) -> int:
        return self.input + self.output

    def usd(self, price: Price | None) -> float:
        if not price:
            return 0.0
        fresh = (self.input - self.cached) * price.input
        return (fresh + self.cached * price.cached + self.output * price.output) / 1e6


def usage_in(total: Message) -> Usage:
    keys = ("input_tokens", "cached_input_tokens", "output_tokens")
    return Usage(*(count(total, key) for key in keys))


def windows_in(rate_limits: Message) -> list[UsageObserved]:
    windows = {}
    for name in ("primary", "secondary"):
        match rate_limits.get(name):
            case {"used_percent": int() | float() as used, "resets_at": int() | float() as resets}:
                windows[f"Codex {name}"] = Window(used / 100, float(resets))
    return [UsageObserved(windows, agent="codex")] if windows else []


class Rollout:
    def __init__(self) -> None:
        self.path: Path | None = None
        self.counted = Usage()  # What of the total is already in the log.
        self._offset = 0

    def new_records(self) -> Iterator[Message]:
        """The records that have been written whole since the last call."""
        if not self.path or not self.path.is_file():
            return
        with self.path.open("rb") as file:
            file.seek(self._offset)
            while (line := file.readline()).endswith(b"\n"):
                self._offset += len(line)
                yield part(parse(line), "payload")

    def skip_to_end(self) -> None:
        for record in self.new_records():
            if total := part(record, "thread_token_usage"):
                self.counted = usage_in(total)
