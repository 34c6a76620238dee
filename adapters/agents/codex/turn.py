"""One `codex exec`: its stream, its hooks, its rollout and its clocks."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from adapters.agents.codex.calls import (
    ToolResult,
    calls_in,
    for_transcript,
    from_failure,
    has_run,
    result_in,
    result_text,
)
from adapters.agents.codex.hooks import HookServer, vouched_mcp_tools
from adapters.agents.codex.mcp import plain
from adapters.agents.codex.rollout import Rollout, usage_in, windows_in
from adapters.agents.endings import from_exit, too_long, too_quiet, unguarded
from adapters.agents.messages import CallFacts, Message, parse, part
from adapters.agents.protocol import Gate, Launch, TurnResult
from projections.rules.roles import price_of
from toolkit.processes.pipes import Lines

WATCH_SECONDS = 0.02  # Also how long a hook waits to be heard.
UNGUARDED = "Codex did not call the guard's hooks. Do not switch them off in agent_args."
UNMETERED = "Codex keeps no record of this session, so it cannot be metered. Drop --ephemeral."
ONLY_READ = "This session may only read files."


class CodexTurn:
    def __init__(
        self, launch: Launch, gate: Gate, rollout: Rollout, begun: Callable[[str, str], None]
    ) -> None:
        """`begun` gets the conversation's id and the path of its rollout."""
        self._launch, self._gate, self._rollout, self._begun = launch, gate, rollout, begun
        self._facts = CallFacts(launch.mission, str(launch.root), str(launch.cwd), gate.scrub)
        self._price = price_of(launch.settings, launch.model)
        self._open: dict[str, list[str]] = {}  # Codex's call -> ours.
        self._allowed: set[str] = set()
        self._exit_codes: dict[str, int | None] = {}
        self._vouched = cache(partial(vouched_mcp_tools, launch))
        self._breach: TurnResult | None = None
        self._heard = time.monotonic()
        self._guarded = False
        self._said = ""
        self._stop: TurnResult | None = None
        self._result: TurnResult | None = None

    def run(
        self, lines: Lines, hooks: HookServer, timeout: float, idle_timeout: float
    ) -> TurnResult:
        deadline = time.monotonic() + timeout
        while not self._stop:
            try:
                line = lines.line(WATCH_SECONDS)
            except EOFError:
                self._read_rollout()
                return self._breach or self._result or self._died(lines)
            hook = hooks.take()
            self._read_rollout()
            if line:
                self._take(line)
            if hook:
                objection = self._called_back(hook)
                if not self._stop:  # Otherwise it is ended while it waits, between two requests.
                    hooks.answer(objection)
            elif self._result:
                if time.monotonic() > deadline:  # It has answered, but does not exit.
                    return self._result
            elif why := self._overdue(deadline, timeout, idle_timeout):
                # While a tool runs, no request is in flight.
                self._stop = self._stop or replace(why, killed=not self._open)
        return self._breach or self._result or self._stop

    def _overdue(self, deadline: float, timeout: float, idle_timeout: float) -> TurnResult | None:
        if halt := self._gate.halt():
            return halt
        if time.monotonic() > deadline:
            return too_long(timeout)
        if time.monotonic() - self._heard > idle_timeout and not self._open:
            return too_quiet(idle_timeout)
        return None

    def _died(self, lines: Lines) -> TurnResult:
        ended = from_exit(lines.process.returncode, lines.stderr, self._gate.now())
        if ended.ending == "incomplete" and not self._guarded:
            return TurnResult("cannot_start", f"Codex did not start: {ended.detail}")
        return replace(self._gate.halt() or ended, killed=True)

    def _take(self, line: bytes) -> None:
        self._heard = time.monotonic()
        message = parse(line)
        self._gate.transcribe(for_transcript(line, message, self._gate.scrub))
        item = part(message, "item")
        acting = item.get("type", "error") != "error"  # Mere warnings come as errors.
        if acting and not self._guarded:
            self._stop = TurnResult("cannot_start", UNGUARDED)
        elif item.get("type") == "agent_message":
            self._said = str(item.get("text", ""))
        elif message.get("type") == "turn.completed":
            self._count(part(message, "usage"))
            self._result = TurnResult("completed", text=self._said)
        elif message.get("type") == "turn.failed":
            failure = str(part(message, "error").get("message"))
            self._result = from_failure(failure, self._gate.now())

    def _read_rollout(self) -> None:
        for record in self._rollout.new_records():
            self._heard = time.monotonic()
            self._count(part(record, "thread_token_usage"))
            if windows := windows_in(part(record, "rate_limits")):
                self._gate.record(*windows)
            if (ran := has_run(record)) and ran[0] not in self._allowed:
                self._stop = self._breach = unguarded("Codex", ran[1])
            if "replacement_history" in record:  # Only the record of a compaction has it.
                self._gate.record(self._facts.compacted())
            if ended := result_in(record):
                self._finish(*ended)
            # Some tools have no hook. After those the next request is already on its way.
            if str(record.get("type")).endswith("_call_output") and (why := self._gate.barred()):
                self._stop = self._stop or replace(why, killed=True)

    def _count(self, total: Message) -> None:
        now, before = usage_in(total), self._rollout.counted
        if now.tokens > before.tokens:
            usd = now.usd(self._price) - before.usd(self._price)
            self._gate.spent(usd, now.tokens - before.tokens)
            self._rollout.counted = now

    def _finish(self, call: str, result: ToolResult) -> None:
        if ours := self._open.pop(call, None):
            self._exit_codes[call] = result.exit_code
            self._gate.record(
                *(self._facts.finished(each, result.error, result.exit_code) for each in ours)
            )

    def _called_back(self, hook: Message) -> str:
        """What the model gets in place of the call's result, if anything."""
        self._heard, event = time.monotonic(), hook.get("hook_event_name")
        if event == "PreToolUse":
            return self._rule_on(hook)
        if event == "PostToolUse":
            if hook.get("tool_name") != "Bash":  # A command's exit code is only in the rollout.
                self._finish(str(hook.get("tool_use_id")), ToolResult())
            self._stop = self._stop or self._gate.barred()
            return "" if self._stop else self._amended(hook)
        if path := hook.get("transcript_path"):  # The prompt's hook, before the first request.
            self._guarded = True
            self._begun(str(hook.get("session_id")), str(path))
        else:
            self._stop = TurnResult("cannot_start", UNMETERED)
        return ""

    def _amended(self, hook: Message) -> str:
        """The result with its secrets masked and the owner's latest words, if it needs either."""
        found, messages = result_text(hook.get("tool_response")), self._gate.take_messages()
        if (shown := self._gate.mask.hide(found)) == found and not messages:
            return ""
        code = self._exit_codes.get(str(hook.get("tool_use_id")))
        head = "The call ran." if code is None else f"Process exited with code {code}"
        return f"{head}\nOutput:\n{shown}\n\n{messages}"

    def _rule_on(self, hook: Message) -> str:
        name, cwd = str(hook.get("tool_use_id")), str(hook.get("cwd") or self._launch.cwd)
        tool, given = str(hook.get("tool_name")), part(hook, "tool_input")
        calls = calls_in(tool, given)
        ours = self._open[name] = [f"{name}/{number}" for number in range(len(calls))]
        self._gate.record(
            *(self._facts.called(c, *call) for c, call in zip(ours, calls, strict=True))
        )
        if self._launch.schema and (len(calls) > 1 or tool.startswith(("apply_patch", "mcp__"))):
            refusal: str | None = ONLY_READ
        else:
            vouched = not tool.startswith("mcp__") or plain(tool) in self._vouched()
            refusals = (self._gate.refusal(*call, cwd, vouched=vouched) for call in calls)
            # The calls of a patch hold only the names of its files.
            refusal = next(filter(None, refusals), self._gate.mask.objection(tool, given))
        if not refusal:
            self._allowed.add(name)
            return ""
        self._finish(name, ToolResult(refusal))
        self._stop = self._stop or self._gate.barred()  # No later hook comes before the request.
        return refusal
