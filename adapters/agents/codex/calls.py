"""Codex's tool calls and failures, in the terms that the guard and the log use."""

import json
import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from adapters.agents.endings import PAY, USAGE_LIMIT, from_status
from adapters.agents.messages import Message, call_key, part, text_of
from adapters.agents.protocol import TurnResult
from adapters.agents.reset_time import reset_time

Call = tuple[str, Message]  # The tool, and its input.

ACTIONS = "Add File|Update File|Delete File|Move to"
PATCHED = re.compile(rf"^[^\S\n]*+\*\*\* ({ACTIONS}): (.+)", re.MULTILINE)
EXITED = re.compile(r"^(?:Process exited with code|Exit code:) (\d+)$", re.MULTILINE)
STATUS = re.compile(r"\bstatus:? (\d{3})\b")
NO_CREDIT = re.compile(r"quota exceeded|out of credits|spend cap|upgrade to plus", re.IGNORECASE)
LOGIN = re.compile(r"missing environment variable|(?:sign|log) in again", re.IGNORECASE)
REFUSED = re.compile(r"^\{|context window")  # The body of a 400 is passed on as it is.
LOG_IN = "Codex's login is not accepted ({}). Run `codex login`, or fix the API key."


class ToolResult(NamedTuple):
    error: str | None = None
    exit_code: int | None = None


def calls_in(tool: str, given: Message) -> list[Call]:
    """The calls that the guard must judge.

    A patch is one call for each file, also where it is given to the shell.
    """
    text = str(given.get("command", ""))
    if tool == "apply_patch":
        return _patched(text) or [(tool, {"patch": text})]
    if tool == "Bash" and re.search(r"\bapply_?patch\b", text):
        return [(tool, given), *_patched(text)]
    if tool == "view_image":
        return [("Read", {"file_path": given.get("path")})]
    return [(tool, given)]


def _patched(patch: str) -> list[Call]:
    calls: list[Call] = []
    digest = call_key("apply_patch", {"patch": patch})  # Another patch is another call.
    for action, name in PATCHED.findall(patch):
        if action == "Delete File":
            calls.append(("Bash", {"command": shlex.join(["rm", "--", name.strip()])}))
        else:
            tool = "Edit" if action == "Update File" else "Write"
            calls.append((tool, {"file_path": name.strip(), "patch": digest}))
    return calls


def result_in(record: Message) -> tuple[str, ToolResult] | None:
    """The call that a record of the rollout ends, and how."""
    item = part(record, "item")
    if isinstance(code := item.get("exit_code"), int):
        return str(item.get("id")), _exited(code, str(item.get("aggregated_output", "")))
    if not str(record.get("type")).endswith("_call_output"):
        return None
    text = text_of(record.get("output"))
    head, _, output = text.partition("\nOutput:\n")
    if found := EXITED.search(head):
        return str(record.get("call_id")), _exited(int(found[1]), output)
    if "Process running" in head:
        return None
    return str(record.get("call_id")), ToolResult(text)  # A call that worked was ended by its hook.


def has_run(record: Message) -> tuple[str, str] | None:
    """The id and the kind of a call that this record of the rollout shows to have been made."""
    item = part(record, "item")
    acted = item.get("type") in ("CommandExecution", "FileChange", "McpToolCall")
    ran = acted and item.get("status") != "declined"
    return (str(item.get("id")), item["type"]) if ran else None


def result_text(response: object) -> str:
    """What a hook is told of a result: a command's output, or the whole answer of an MCP tool."""
    return response if isinstance(response, str) else json.dumps(response, ensure_ascii=False)


def for_transcript(line: bytes, message: Message, scrub: Callable[[str], str]) -> str:
    """A line of the stream. Codex quotes a command anew, which can split a secret in it."""
    item = part(message, "item")
    with suppress(ValueError):
        words = shlex.split(str(item.get("command", "")))
        if (scrubbed := list(map(scrub, words))) != words:
            return json.dumps(message | {"item": item | {"command": shlex.join(scrubbed)}})
    return line.decode(errors="replace")


def _exited(code: int, output: str) -> ToolResult:
    return ToolResult(f"Exit code {code}\n{output}" if code else None, code)


def from_failure(message: str, now: float) -> TurnResult:
    """Codex reports a failed turn only in words."""
    detail, stated = message[:500], STATUS.search(message)
    status = int(stated[1]) if stated else None
    if status in (401, 403) or LOGIN.search(message):
        return TurnResult("no_access", LOG_IN.format(detail))
    if USAGE_LIMIT.search(message) and status is None and not REFUSED.search(message):
        return TurnResult("limited", detail, resets_at=reset_time(message, now))
    if status == 402 or NO_CREDIT.search(message):
        return TurnResult("no_access", PAY.format(detail))
    return from_status(400 if REFUSED.search(message) else status, detail)
