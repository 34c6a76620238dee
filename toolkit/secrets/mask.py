"""Hiding known secret values from a model, behind a mark that names each."""

import json
from collections.abc import Mapping
from typing import Any

from toolkit.secrets.redaction import spellings

ABBREVIATED_OVER = 28


class Mask:
    def __init__(self, names: Mapping[str, str] | None = None) -> None:
        """`names` maps each secret value to the name under which it was found."""
        self.names = dict(names or {})
        by_value = {value: f"[masked:{name}]" for value, name in self.names.items()}
        shown = "\n".join(set(by_value.values()))  # A value may be another variable's name.
        marks = {
            spelling: mark
            for value, mark in by_value.items()
            if value not in shown
            for spelling in (*spellings(value), *_abbreviations(value))
        }
        # Longest first, since one secret may hold another.
        self.marks = dict(sorted(marks.items(), key=lambda pair: (-len(pair[0]), pair)))

    def __bool__(self) -> bool:
        return bool(self.marks)

    def __or__(self, other: "Mask") -> "Mask":
        return self if other.names.keys() <= self.names.keys() else Mask(other.names | self.names)

    def hide(self, text: str) -> str:
        for spelling, mark in self.marks.items():
            text = text.replace(spelling, mark)
        return text

    def hide_in(self, value: Any) -> Any:
        """Decoded JSON, in the same shape."""
        if isinstance(value, dict):
            return {key: self.hide_in(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.hide_in(item) for item in value]
        return self.hide(value) if isinstance(value, str) else value

    def objection(self, tool: str, tool_input: Mapping[str, Any]) -> str | None:
        """Why this call may not run: it could write a mark where the value belongs."""
        if not self.marks or not may_write(tool):
            return None
        text = json.dumps(tool_input)
        if mark := next((mark for mark in self.marks.values() if mark in text), None):
            return (
                f"Denied by Automata's guard: {mark} only stands for a secret value in what you "
                "are shown, and must not be written or run. Edit around that value and leave it as "
                "it is, or have the code read it from the environment."
            )
        return None


def _abbreviations(value: str) -> list[str]:
    """The shortened forms of a value.

    As pytest shows a long value in a failed comparison, which leaves little of it out.
    """
    return [f"{value[:12]}...{value[-13:]}"] if len(value) > ABBREVIATED_OVER else []


def may_write(tool: str) -> bool:
    reading = ("Read", "Grep", "Glob", "WebSearch", "WebFetch")
    talking = ("Agent", "Task", "Skill", "TodoWrite", "StructuredOutput", "update_plan")
    return tool not in (*reading, *talking)
