"""The guard's part in one turn: ruling on each call, and noticing one that ran without a ruling."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from adapters.agents.claude import mcp
from adapters.agents.claude.searches import without_secret_lines
from adapters.agents.claude.secret_masks import SHOWED_A_SECRET, MarksFile, shows_a_secret
from adapters.agents.claude.stream import EXIT_CODE, blocks
from adapters.agents.endings import unguarded
from adapters.agents.messages import Message, denial, hook_output, part, text_of
from adapters.agents.protocol import Gate, Launch, TurnResult


class Control(Protocol):
    def request(self, request: dict[str, Any]) -> str: ...

    def reply(self, asked: str, response: Message) -> None: ...


class CallGuard:
    def __init__(
        self,
        channel: Control,
        launch: Launch,
        gate: Gate,
        marks: MarksFile,
        consent: Callable[[Message], Message],
    ) -> None:
        """`consent` gives the answer to PreToolUse for a call that may run."""
        self._channel, self._launch, self._gate, self._consent = channel, launch, gate, consent
        self._marks = marks
        self._open: dict[str, str] = {}  # Call -> its tool.
        self._allowed: set[str] = set()
        self.refused: set[str] = set()
        self._waiting: dict[str, Callable[[Message], None]] = {}  # Our request -> what follows.
        self.tainted: Path | None = None  # A transcript that holds a secret.

    def before_call(self, asked: str, hook: Message) -> None:
        """Answers the callback `asked`: at once, or for an MCP tool when more is known."""
        tool = str(hook.get("tool_name"))
        if not tool.startswith("mcp__"):
            self._rule_on(asked, hook, self._consent(hook), vouched=True)
            return

        def decide(status: Message, permissions: Message) -> None:
            reads = mcp.is_read_only(tool, status)
            permitted = not reads and mcp.is_permitted(hook, permissions)
            consent = {} if permitted else self._consent(hook)
            self._rule_on(asked, hook, consent, vouched=reads or permitted)

        first, second = mcp.QUESTIONS
        self._ask(first, lambda status: self._ask(second, lambda rules: decide(status, rules)))

    def _ask(self, request: Message, then: Callable[[Message], None]) -> None:
        self._waiting[self._channel.request(request)] = then

    def answered(self, response: Message) -> None:
        if then := self._waiting.pop(str(response.get("request_id")), None):
            then(part(response, "response"))

    def _rule_on(self, asked: str, hook: Message, consent: Message, *, vouched: bool) -> None:
        tool, cwd = str(hook.get("tool_name")), str(hook.get("cwd") or self._launch.cwd)
        refusal = self._gate.refusal(tool, part(hook, "tool_input"), cwd, vouched=vouched)
        self._marks.write(self._gate.mask)
        (self.refused if refusal else self._allowed).add(str(hook.get("tool_use_id")))
        self._channel.reply(asked, denial(refusal) if refusal else consent)

    def after_call(self, hook: Message) -> Message:
        """The answer to PostToolUse."""
        found = hook.get("tool_response")
        searched = hook.get("tool_name") == "Grep"
        shown = (searched and without_secret_lines(hook, self._gate.may_read)) or found
        shown = self._gate.mask.hide_in(shown)
        return hook_output("PostToolUse", updatedToolOutput=shown) if shown != found else {}

    def leak(self, batch: Message) -> TurnResult | None:
        """Why these results may not be sent."""
        if not shows_a_secret(batch, self._gate.mask):
            return None
        self.tainted = Path(str(batch.get("transcript_path")))
        return SHOWED_A_SECRET

    def breach(self, message: Message) -> TurnResult | None:
        """The end of the turn, if this line shows that a tool ran without the guard's consent."""
        for call in blocks(message, "tool_use"):
            self._open[str(call.get("id"))] = str(call.get("name"))
        for result in blocks(message, "tool_result"):
            tool = self._open.pop(name := str(result.get("tool_use_id")), None)
            if tool and name not in self._allowed and has_run(result, message):
                return unguarded("Claude Code", tool)
        return None


def has_run(result: Message, message: Message) -> bool:
    """Whether the tool really ran.

    False for a call that Claude Code refused itself, such as one to a tool that it lacks.
    """
    accepted = any(
        part(meta).get("id") == result.get("tool_use_id")
        and part(meta, "permission_decision").get("decision") == "accept"
        for meta in message.get("tool_result_meta") or ()
    )
    exited = EXIT_CODE.match(text_of(result.get("content")))
    return accepted or bool(exited) or not result.get("is_error")
