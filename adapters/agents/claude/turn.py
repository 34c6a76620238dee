"""One turn of a live `claude`: its stream, its callbacks and its clocks."""

import json
import time
from dataclasses import replace
from itertools import count
from typing import Any

from adapters.agents.claude import endings
from adapters.agents.claude.account import account_marks
from adapters.agents.claude.call_guard import CallGuard
from adapters.agents.claude.interference import Interference
from adapters.agents.claude.sandbox.grants import missing_grant
from adapters.agents.claude.sandbox.user_settings import kept_inside
from adapters.agents.claude.secret_masks import MarksFile
from adapters.agents.claude.stream import FactReader, tokens_in
from adapters.agents.endings import from_exit, too_long, too_quiet
from adapters.agents.messages import Message, hook_output, parse, part, text_of
from adapters.agents.protocol import Gate, Launch, TurnResult
from projections.folds.turns import SUBAGENT_TOOLS
from toolkit.processes.pipes import Lines

USAGE = {"subtype": "get_usage", "skip_behaviors": True}
SETTINGS = {"subtype": "get_settings"}
ACCOUNT_CHANGED = TurnResult("stopped", "Claude Code's account has changed")
WATCH_SECONDS = 0.1
METER_SECONDS = 1.0  # A subagent's requests do not announce their end.
INTERRUPT_SECONDS = 3.0
LOGIN_RETRIES = 2  # The CLI would try ten times, for three minutes.
UNRECORDED = ("stream_event", "control_request", "control_response", "tool_progress")


class Channel:
    """The control protocol, and what of this process's running total is already in the log."""

    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.counted_usd, self.counted_tokens = 0.0, 0
        self.excludes_commands = False  # The user's settings would let some out of the sandbox.
        self.hooks: Message = {}  # The listing of the user's own.
        self.subscribed: Message | None = None  # The `account_marks` that showed a subscription.
        self._ids = count(1)

    def send(self, message: Message) -> None:
        self.lines.send(json.dumps(message).encode() + b"\n")

    def request(self, request: dict[str, Any]) -> str:
        asked = f"automata-{next(self._ids)}"
        self.send({"type": "control_request", "request_id": asked, "request": request})
        return asked

    def reply(self, asked: str, response: Message) -> None:
        body = {"subtype": "success", "request_id": asked, "response": response}
        self.send({"type": "control_response", "response": body})


class LiveTurn:
    def __init__(self, channel: Channel, launch: Launch, gate: Gate, marks: MarksFile) -> None:
        self._channel, self._launch, self._gate = channel, launch, gate
        self._facts = FactReader(launch.mission, str(launch.root), str(launch.cwd), gate.scrub)
        self.guard = CallGuard(channel, launch, gate, marks, self._consent)
        self._interference = Interference(channel.hooks, working=not launch.schema)
        self._requesting = False  # The main agent awaits a response.
        self._abandoned = False  # A subagent did when it was interrupted.
        self._held: dict[str, Message] = {}  # Usage request -> the callback that waits for it.
        self._counted: list[Message] = []  # Callbacks that have their figure.
        self._stop: TurnResult | None = None
        self._kill_at: float | None = None
        self._heard = self._metered = self._watched = time.monotonic()  # When each last happened.
        self._metering = ""  # The usage request that is under way.
        self._accounting: set[str] = set()  # The requests for settings that are under way.
        self._api_error = ""
        self._rate_limit: Message = {}

    def run(self, prompt: str, timeout: float, idle_timeout: float) -> TurnResult:
        said = {"role": "user", "content": prompt}
        # `client_composed` keeps an "@file" in test output from being expanded.
        self._channel.send({"type": "user", "message": said, "client_composed": True})
        lines, deadline = self._channel.lines, time.monotonic() + timeout
        while True:
            try:
                line = lines.line(WATCH_SECONDS)
            except EOFError:
                ended = from_exit(lines.process.returncode, lines.stderr, self._gate.now())
                return replace(self._stop or self._gate.halt() or ended, killed=True)
            if line and (outcome := self._take(line)):
                return outcome
            now = time.monotonic()
            if self._stop and self._kill_at and now > self._kill_at:
                return replace(self._stop, killed=True)
            if now - self._watched >= WATCH_SECONDS:
                self._watch(now, deadline, timeout, idle_timeout)

    def _watch(self, now: float, deadline: float, timeout: float, idle_timeout: float) -> None:
        self._watched = now
        in_tool = any(tool not in SUBAGENT_TOOLS for tool in self._facts.open_calls.values())
        delegating = any(tool in SUBAGENT_TOOLS for tool in self._facts.open_calls.values())
        if halt := self._gate.halt():
            self._interrupt(halt)
        elif now > deadline:
            self._interrupt(too_long(timeout))
        elif now - self._heard > idle_timeout and not in_tool:
            self._interrupt(too_quiet(idle_timeout))
        elif delegating and now - self._metered > METER_SECONDS and not self._metering:
            self._meter()

    def _interrupt(self, why: TurnResult) -> None:
        if not self._kill_at:
            self._stop, self._kill_at = self._stop or why, time.monotonic() + INTERRUPT_SECONDS
            tools = set(self._facts.open_calls.values())
            self._abandoned = bool(tools) and tools <= set(SUBAGENT_TOOLS) and not self._held
            self._channel.request({"subtype": "interrupt"})

    def _meter(self) -> str:
        """Ask for the running total, and return the question's id."""
        self._metered, self._metering = time.monotonic(), self._channel.request(USAGE)
        return self._metering

    def _take(self, line: bytes) -> TurnResult | None:
        """Act on one line of the stream. The one that ends the turn gives an outcome."""
        message = parse(line)
        kind = message.get("type")
        if kind != "control_response":
            self._heard = max(self._heard, time.monotonic())
        if kind not in UNRECORDED:
            self._gate.transcribe(line.decode(errors="replace"))
        for denial in self._interference.read(message, self.guard.refused):
            self._gate.denied(*denial)
        if facts := self._facts.read(message):
            self._gate.record(*facts)
        if breach := self.guard.breach(message):
            return breach
        match kind:
            case "stream_event" if part(message, "event").get("type") == "message_stop":
                self._requesting = False
                self._meter()
            case "system" if message.get("status") == "requesting":
                self._requesting = True
            case "control_request":
                self._called_back(message)
            case "control_response":
                self._answered(part(message, "response"))
            case "assistant":
                self._api_error = str(message.get("error", ""))
            case "rate_limit_event":
                self._rate_limit = part(message, "rate_limit_info")
            case "system" if message.get("subtype") == "api_retry":
                self._retrying(message)
            case "result":
                return self._conclude(message)
        return None

    def _retrying(self, retry: Message) -> None:
        self._requesting = retry.get("error_status") is None  # A refused request is not billed.
        self._heard = time.monotonic() + float(retry.get("retry_delay_ms") or 0) / 1000
        if retry.get("error") == "authentication_failed" and retry.get("attempt") == LOGIN_RETRIES:
            detail = endings.LOG_IN.format(f"HTTP {retry.get('error_status')}")
            self._interrupt(TurnResult("no_access", detail))

    def _count(self, total: object, by_model: Message) -> None:
        channel = self._channel
        if isinstance(total, int | float) and total - channel.counted_usd > 1e-9:
            tokens = max(tokens_in(by_model), channel.counted_tokens)
            self._gate.spent(total - channel.counted_usd, tokens - channel.counted_tokens)
            channel.counted_usd, channel.counted_tokens = total, tokens

    def _conclude(self, result: Message) -> TurnResult:
        self._count(result.get("total_cost_usd"), part(result, "modelUsage"))
        if self._stop and (result.get("terminal_reason") != "completed" or result.get("is_error")):
            return replace(self._stop, abandoned=self._requesting or self._abandoned)
        outcome = endings.from_result(result, self._api_error, self._rate_limit, self._gate.now())
        if outcome.ending != "completed":
            return outcome
        outcome = self._interference.amend(outcome, result)
        return replace(outcome, detail=self._gate.scrub(outcome.detail))

    def _called_back(self, message: Message) -> None:
        asked, hook = str(message.get("request_id")), part(message, "request", "input")
        match part(message, "request").get("callback_id"):
            case "PreToolUse":
                self.guard.before_call(asked, hook)
            case "PostToolUse":
                self._channel.reply(asked, self.guard.after_call(hook))
            case "PostToolBatch" | "SubagentStop":
                if self._channel.subscribed:
                    self._accounting.add(self._channel.request(SETTINGS))
                self._held[self._meter()] = message  # A request may follow, so count first.
            case _:
                refusal = {"subtype": "error", "request_id": asked, "error": "nobody to ask"}
                self._channel.send({"type": "control_response", "response": refusal})

    def _consent(self, hook: Message) -> Message:
        call, sandbox = part(hook, "tool_input"), self._launch.sandbox
        if hook.get("tool_name") == "Bash" and sandbox and self._channel.excludes_commands:
            command = kept_inside(str(call.get("command")), sandbox["excludedCommands"])
            call = {**call, "command": command}
            return hook_output("PreToolUse", permissionDecision="allow", updatedInput=call)
        return hook_output("PreToolUse", permissionDecision="allow")

    def _answered(self, response: Message) -> None:
        self.guard.answered(response)
        asked = str(response.get("request_id"))
        session = part(response, "response", "session")
        self._count(session.get("total_cost_usd"), part(session, "model_usage"))
        if asked == self._metering:
            self._metering = ""
        if asked in self._accounting:
            self._accounting.remove(asked)
            if account_marks(part(response, "response")) != self._channel.subscribed:
                self._stop = self._stop or ACCOUNT_CHANGED  # A new process says who pays.
        if callback := self._held.pop(asked, None):
            self._counted.append(callback)
        while self._counted and not self._accounting:
            callback = self._counted.pop(0)
            hook = part(callback, "request", "input")
            self._channel.reply(str(callback.get("request_id")), self._before_request(hook))

    def _before_request(self, hook: Message) -> Message:
        leak = self.guard.leak(hook)
        self._stop = self._stop or self._gate.barred() or leak
        if leak:  # A subagent's parent would go on.
            self._interrupt(leak)
        if self._stop:
            return {"continue": False}
        if hook.get("hook_event_name") == "SubagentStop":
            objection = self._gate.objection(hook)
            return {"decision": "block", "reason": objection} if objection else {}
        messages = "" if hook.get("agent_id") else self._gate.take_messages()  # Not a subagent.
        notes = "\n".join([messages, *self._missing_grants(hook)]).strip()
        return hook_output("PostToolBatch", additionalContext=notes) if notes else {}

    def _missing_grants(self, hook: Message) -> list[str]:
        """For each command that the sandbox broke, what the owner could grant."""
        if not self._launch.sandbox:
            return []
        grants = (
            missing_grant(
                str(part(call, "tool_input").get("command")), text_of(call.get("tool_response"))
            )
            for call in hook.get("tool_calls") or ()
            if part(call).get("tool_name") == "Bash"
        )
        return [grant for grant in grants if grant]
