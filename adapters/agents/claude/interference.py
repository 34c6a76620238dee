"""What the user's own hooks and permission rules did to a turn of Claude Code."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from adapters.agents.answers import report_of
from adapters.agents.claude.stream import blocks
from adapters.agents.messages import Message, parse, part, text_of
from adapters.agents.protocol import TurnResult
from events.values import Report

CHANGING_TOOLS = ("Bash", "Edit", "Write", "NotebookEdit")
HALTED = ("hook_stopped", "tool_deferred")  # Values of `terminal_reason`.
REASON_CHARS = 400
ASKS = (
    "Claude Code would ask first, and nobody is there to answer: "
    "see `permissions.ask` in its settings"
)
REMOVED = "`permissions.deny` in Claude Code's settings takes this tool away"


class Denial(NamedTuple):
    tool: str
    tool_input: Message
    category: str
    cause: str


class Interference:
    """Reads one turn's stream."""

    def __init__(self, listing: Message, *, working: bool) -> None:
        """`listing` is the answer to `get_hooks_listing`."""
        self._hooks = [part(hook) for hook in listing.get("hooks") or ()]
        self._working = working
        self._calls: dict[str, Message] = {}
        self._objection: tuple[str, str] | None = None  # The latest: a hook's event, and why.
        self._said = ""
        self._endings: dict[str, None] = {}  # What it said each time that it had finished.
        self._denial: Denial | None = None  # The latest, of a call that could change something.
        self._changed = False

    def read(self, message: Message, refused_by_guard: set[str]) -> Iterator[Denial]:
        """The calls that this line shows Claude Code itself to have denied."""
        if message.get("subtype") == "hook_response" and (why := _objection_in(message)):
            self._objection = str(message.get("hook_event")), why
        if message.get("type") == "assistant" and not message.get("parent_tool_use_id"):
            self._said = text_of(blocks(message, "text"))
        if message.get("hook_event") == "Stop" and self._said:
            self._endings[self._said] = None
        self._calls |= {str(call.get("id")): call for call in blocks(message, "tool_use")}
        for result in blocks(message, "tool_result"):
            name = str(result.get("tool_use_id"))
            call = self._calls.pop(name, {})
            if name in refused_by_guard or not call:
                continue
            tool = str(call.get("name"))
            if cause := self._cause(tool, result, message):
                denial = Denial(tool, part(call, "input"), *cause)
                self._denial = denial if tool in CHANGING_TOOLS else self._denial
                yield denial
            else:
                self._changed |= tool in CHANGING_TOOLS

    def amend(self, outcome: TurnResult, result: Message) -> TurnResult:
        """The outcome of a turn that Claude Code calls a success."""
        if result.get("terminal_reason") in HALTED or result.get("num_turns") == 0:
            event, why = self._objection or ("", "")
            hook = self._name(event) if event else "One of Claude Code's hooks"
            # The result's text quotes our prompt, and so is never taken for the agent's.
            detail = f"{hook} stopped the agent: {why or 'it gave no reason'}"
            return TurnResult("hook_stopped", detail)
        earlier = tuple(said for said in self._endings if said.strip() != outcome.text.strip())
        outcome = replace(outcome, earlier=earlier)
        held_back = self._denial if self._working and not self._changed else None
        if held_back and report_of([*earlier, outcome.text]).status in ("done", "environment"):
            detail = f"the agent could change nothing. {held_back.tool} is denied: "
            return replace(outcome, report=Report("environment", detail=detail + held_back.cause))
        return outcome

    def _cause(self, tool: str, result: Message, message: Message) -> tuple[str, str] | None:
        metas = map(part, message.get("tool_result_meta") or ())
        meta = next((each for each in metas if each.get("id") == result.get("tool_use_id")), {})
        if meta.get("call_ended") == "target_unavailable":
            return ("permissions", REMOVED) if self._working and tool in CHANGING_TOOLS else None
        decision, by = part(meta, "permission_decision"), meta.get("refused_by")
        if decision.get("decision") != "reject" or decision.get("source") not in ("config", "hook"):
            return None
        said = text_of(result.get("content")).strip()[:REASON_CHARS]
        if by == "dont_ask":
            return "permissions", ASKS
        if by == "hook":
            return "hook", f"{self._name('PreToolUse')} refuses it: {said}"
        return "permissions", f"Claude Code's own settings refuse it: {said}"

    def _name(self, event: str) -> str:
        """The stream names only the event, so every hook on that event is listed."""
        found = [
            f"`{hook.get('displayText')}` in {hook.get('sourceLabel')}"
            for hook in self._hooks
            if hook.get("event") == event
        ]
        return f"Your {event} hook" + (f" ({' or '.join(found)})" if found else "")


def _objection_in(response: Message) -> str:
    """Why this hook blocks or stops, if it does."""
    output = parse(str(response.get("stdout", "")).encode(errors="replace"))
    if output.get("continue") is False:
        why = output.get("stopReason") or "it answered `continue: false`"
    elif output.get("decision") == "block":
        why = output.get("reason") or "it answered `decision: block`"
    elif part(output, "hookSpecificOutput").get("permissionDecision") == "defer":
        why = "it deferred a call"
    elif response.get("exit_code") == 2:
        why = response.get("stderr") or "it exited 2"
    else:
        return ""
    return str(why).strip()[-REASON_CHARS:]
