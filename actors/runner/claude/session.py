"""One live `claude` process, which serves an agent session's turns."""

import json
import time
import uuid
from typing import Any

from actors.processes.children import Children
from actors.processes.pipes import Lines
from actors.runner.agent import EndedError, ForgottenError, Gate, Launch, Outcome, start_agent
from actors.runner.claude.stream import tokens_in
from actors.runner.claude.turn import USAGE, Channel, LiveTurn
from actors.runner.endings import from_exit
from actors.runner.messages import Message, parse, part
from actors.runner.sandbox import remove_mount_points

READ_TOOLS = "Read,Grep,Glob"
WORK_TOOLS = f"{READ_TOOLS},Bash,Edit,Write,NotebookEdit,Task,Skill,TodoWrite,WebFetch,WebSearch"
HANDSHAKE_SECONDS = 60.0
EXIT_SECONDS = 1.0
# Only PreToolUse fails closed, so the others are given longer than any stall of ours.
HOOKS = {
    name: [{"hookCallbackIds": [name], "timeout": 86400, **extra}]
    for name, extra in (
        ("PreToolUse", {"onFailure": "block"}),
        ("PostToolBatch", {}),
        ("SubagentStop", {}),
    )
}


class ClaudeSession:
    def __init__(self, launch: Launch, children: Children) -> None:
        self.id = launch.resume or str(uuid.uuid4())
        self.caveats: tuple[str, ...] = ()
        self._launch = launch
        self._child = start_agent(children, self._argv(), launch.cwd, self._environment())
        self._channel = Channel(Lines(self._child.process))
        self._closed = False
        try:
            self._shake_hands()
        except BaseException:
            self._end()
            raise

    @property
    def alive(self) -> bool:
        return not self._closed and self._child.process.poll() is None

    def turn(self, prompt: str, gate: Gate, timeout: float, idle_timeout: float) -> Outcome:
        outcome = LiveTurn(self._channel, self._launch, gate).run(prompt, timeout, idle_timeout)
        if outcome.killed:
            self._end()
        elif outcome.ending in ("stopped", "no_access", "limited"):
            self.close()  # The next process reads the login and what is left of the cap afresh.
        else:
            self._child.end_strays()
        return outcome

    def close(self) -> None:
        """End of input lets it save its transcript."""
        if self.alive and (stdin := self._child.process.stdin):
            stdin.close()
            deadline = time.monotonic() + EXIT_SECONDS
            while self._child.process.poll() is None and time.monotonic() < deadline:
                time.sleep(0.003)
        self._end()

    def _end(self) -> None:
        if not self._closed:
            self._closed = True
            self._child.end()
            self._channel.lines.close()
            if self._launch.sandbox:
                remove_mount_points(self._launch.root)

    def _argv(self) -> list[str]:
        launch = self._launch
        tools = READ_TOOLS if launch.schema else WORK_TOOLS
        options = {
            "--input-format": "stream-json",
            "--output-format": "stream-json",
            "--resume" if launch.resume else "--session-id": self.id,
            "--permission-mode": "dontAsk" if launch.schema else launch.settings.permission_mode,
            "--tools": tools,
            "--allowedTools": tools,
            "--model": launch.model,
            "--settings": launch.sandbox and json.dumps({"sandbox": launch.sandbox}),
            # The gate sees only requests that follow a tool call. This covers the others.
            "--max-budget-usd": launch.budget_usd and f"{max(launch.budget_usd, 1e-6):.6f}",
        }
        flags = ["-p", "--verbose", "--include-partial-messages"]
        if launch.schema:  # Nothing in the tree under review may instruct its reviewer.
            options |= {"--json-schema": json.dumps(launch.schema), "--setting-sources": "user"}
            flags += ["--strict-mcp-config", "--no-session-persistence"]
        given = [str(word) for pair in options.items() if pair[1] for word in pair]
        return [*launch.command, *launch.arguments, *flags, *given]

    def _environment(self) -> dict[str, str]:
        environment = dict(self._launch.environment)
        if self._launch.settings.billing == "subscription":  # The CLI would prefer a key.
            environment.pop("ANTHROPIC_API_KEY", None)
            environment.pop("ANTHROPIC_AUTH_TOKEN", None)
        return environment | {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1", "AUTOMATA_GUARDED": "1"}

    def _shake_hands(self) -> None:
        """Before any spending: the guard is in place, and a resumed session's total is known."""
        hello = self._ask({"subtype": "initialize", "hooks": HOOKS})
        paid_by_key = part(hello, "account").get("apiKeySource", "none") != "none"
        problem = ""
        if not (hello.get("hooks_applied") and hello.get("hook_on_failure_supported")):
            problem = "The guard cannot be installed. Update Claude Code to 2.1.295 or later."
        elif self._launch.sandbox and not hello.get("sandbox_enabled"):
            problem = "Claude Code did not switch its sandbox on. Update it, or set sandbox to off."
        elif paid_by_key and self._launch.settings.billing == "subscription":
            problem = (
                "Billing is 'subscription', but Claude Code's own settings give it an API key."
            )
        if problem:
            raise EndedError(Outcome("cannot_start", problem))
        so_far = part(self._ask(USAGE), "session")
        self._channel.counted_usd = float(so_far.get("total_cost_usd") or 0)
        self._channel.counted_tokens = tokens_in(part(so_far, "model_usage"))

    def _ask(self, request: dict[str, Any]) -> Message:
        asked, said = self._channel.request(request), ""
        deadline = time.monotonic() + HANDSHAKE_SECONDS
        try:
            while time.monotonic() < deadline:
                message = parse(self._channel.lines.line(0.5) or b"")
                said += " ".join(map(str, message.get("errors") or ()))
                if part(message, "response").get("request_id") == asked:
                    return part(message, "response", "response")
        except EOFError:
            said = f"{said} {self._channel.lines.stderr}".strip()
            if self._launch.resume and "No conversation found" in said:
                raise ForgottenError from None
            ended = from_exit(self._child.process.returncode, said, time.time())
            if ended.ending != "incomplete":
                raise EndedError(ended) from None
            problem = f"The agent did not start: {ended.detail}. Try `automata doctor`."
        else:
            problem = "The agent does not answer on stream-json. Try `automata doctor`."
        raise EndedError(Outcome("cannot_start", problem))
