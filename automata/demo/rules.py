"""A script for a stand-in model: a list of rules, of which the first that matches answers.

    [{"match": {"prompt": "fix"}, "times": 2, "turns": [{"error": {"status": 529}}]},
     {"match": {"prompt": "fix"},
      "turns": [{"text": "Testing.", "tool": "Bash", "input": {"command": "pytest"}},
                {"text": "Done.", "usage": {"output_tokens": 900}}]}]

A rule's keys
    match   Substrings, one or a list that must all occur, in: `system`; `first`, the first user
            message; `prompt`, the latest human text, such as a prompt or a hook's feedback; `last`,
            all that follows the last reply, tool results included; `model`; and `tools`, by whole
            names. `turn` pins an index. Use distinctive words: the CLI adds prose of its own.
    turns   The replies. The index is the number of replies since the latest human text, so
            retries, --resume and parallel sessions need no bookkeeping. Past the end the reply is
            "Done.", or the last turn if that is an error or the rule pins a turn.
    repeat  Past the end, the reply is always the last turn.
    times   Answer at most this many requests, then fall through.
    name    A label for the log of requests.

A turn's keys, which combine
    text, thinking   Content blocks.
    tool, input      One tool call. `tools`, a list of such pairs, makes parallel calls.
    structured       A JSON value, sent through the StructuredOutput tool if offered, else as text.
    usage            Token counts, in place of 100 in, 20 out and no cache.
    error            {"status": 429, "type": ..., "message": ...}: an HTTP error instead.
    headers          More response headers.
    hang             Seconds to wait before answering.
"""

import math
import re
from typing import Any

Json = dict[str, Any]

RULE_KEYS = {"match", "turns", "times", "repeat", "name"}
MATCH_KEYS = {"system", "first", "prompt", "last", "tools", "model", "turn"}
TURN_KEYS = {"text", "thinking", "tool", "input", "tools", "structured", "usage"}
TURN_KEYS |= {"error", "headers", "hang"}
NO_RULE: Json = {"error": {"status": 400, "message": "No rule of the script matches."}}
REMINDER = re.compile(r"<system-reminder>.*?</system-reminder>", re.DOTALL)


class Script:
    """A list of rules for the scripted model, and how often each has answered."""

    def __init__(self, rules: list[Json]) -> None:
        for index, rule in enumerate(rules):
            unknown = (set(rule) - RULE_KEYS) | (set(rule.get("match", {})) - MATCH_KEYS)
            unknown |= {key for turn in rule.get("turns", []) for key in turn} - TURN_KEYS
            if unknown or not rule.get("turns"):
                raise ValueError(f"rule {index}: no turns, or unknown keys {sorted(unknown)}")
        self._rules, self._uses = rules, [0] * len(rules)

    def answer(self, seen: Json) -> tuple[str | int | None, Json]:
        """The name or index of the rule that answers a described request, and its turn."""
        for index, rule in enumerate(self._rules):
            spent = self._uses[index] >= rule.get("times", math.inf)
            if not spent and matches(rule.get("match", {}), seen):
                self._uses[index] += 1
                return rule.get("name", index), _turn(rule, seen["turn"])
        return None, NO_RULE


def _turn(rule: Json, index: int) -> Json:
    turns: list[Json] = rule["turns"]
    if index < len(turns):
        return turns[index]
    repeats = rule.get("repeat") or "turn" in rule.get("match", {}) or "error" in turns[-1]
    return turns[-1] if repeats else {}


def text_of(content: Any, *, results: bool = True) -> str:
    """Flatten message content to text, with or without its tool results."""
    if isinstance(content, str):
        return content
    blocks = [b for b in content or [] if "text" in b or (results and b["type"] == "tool_result")]
    return "\n".join(b["text"] if "text" in b else text_of(b.get("content")) for b in blocks)


def describe(request: Json) -> Json:
    """Reduce a request to the fields that rules match on."""
    first = prompt = last = ""
    turn, idle = 0, True
    for message in request["messages"]:
        content = message["content"]
        if message["role"] == "assistant":
            last, turn = "", turn + 1
            idle = isinstance(content, str) or all(b["type"] != "tool_use" for b in content)
            continue
        last += text_of(content) + "\n"
        # Reminders ride along with other content, unless one is all that woke an idle model.
        text = text_of(content, results=False)
        human = REMINDER.sub("", text).strip() or (text if idle else "")
        if message["role"] == "user" and human:
            first, prompt = first or text, human
            turn, idle = 0, False
    tools = [tool.get("name") for tool in request.get("tools", [])]
    setup = {"model": request["model"], "system": text_of(request.get("system")), "tools": tools}
    return setup | {"first": first, "prompt": prompt, "last": last, "turn": turn}


def matches(match: Json, seen: Json) -> bool:
    parts = {key: [v] if isinstance(v, str) else v for key, v in match.items() if key != "turn"}
    found = all(part in seen[key] for key in parts for part in parts[key])
    return found and match.get("turn") in (None, seen["turn"])
