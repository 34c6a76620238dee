"""One live `claude` process, which serves an agent session's turns."""

import json
import time
import uuid
from itertools import chain
from typing import Any

from adapters.agents.claude import account
from adapters.agents.claude.modes import HOOKS_LISTING, MODES_OFF, mode_problem
from adapters.agents.claude.sandbox.mount_points import remove_mount_points
from adapters.agents.claude.sandbox.user_settings import tighten
from adapters.agents.claude.secret_masks import (
    MOD_FLAGS,
    MODS_FORBIDDEN,
    NEEDS_THE_MOD,
    SHOWED_A_SECRET,
    MarksFile,
    mask_transcript,
    needs_mod,
)
from adapters.agents.claude.stream import tokens_in
from adapters.agents.claude.turn import ACCOUNT_CHANGED, SETTINGS, USAGE, Channel, LiveTurn
from adapters.agents.endings import from_exit
from adapters.agents.messages import Message, parse, part
from adapters.agents.protocol import (
    EndedError,
    ForgottenError,
    Gate,
    Launch,
    Payer,
    TurnResult,
    start_agent,
)
from events.causes.caveats import Caveat, SandboxLoosened
from projections.text.wording import render
from toolkit.processes.children import Children
from toolkit.processes.pipes import Lines
from toolkit.user_folders import home_in

VERSION_MIN = (2, 1, 295)  # The first whose hooks can fail closed.
READ_TOOLS = "Read,Grep,Glob"
WORK_TOOLS = f"{READ_TOOLS},Bash,Edit,Write,NotebookEdit,Task,Skill,TodoWrite,WebFetch,WebSearch"
HANDSHAKE_SECONDS = 60.0
EXIT_SECONDS = 1.0
HOOK_SECONDS = 86400  # A hook that times out may fail open, so this outlasts any stall of ours.
REOPENS = ("stopped", "no_access", "limited", "hook_stopped")
HOOKS = {
    name: [{"hookCallbackIds": [name], "timeout": HOOK_SECONDS, **extra}]
    for name, extra in (
        ("PreToolUse", {"onFailure": "block"}),
        ("PostToolUse", {}),
        ("PostToolBatch", {}),
        ("SubagentStop", {}),
    )
}


class ClaudeSession:
    def __init__(self, launch: Launch, children: Children) -> None:
        self.id = launch.resume or str(uuid.uuid4())
        self._launch, self._marks = launch, MarksFile(launch)
        self._settings_file = launch.notes / f"{launch.mission}-{launch.role}-settings.json"
        self.payer: Payer | None = None
        self._wants_mod = self._with_mod = bool(launch.resume) or needs_mod(launch.mask)
        self._in_a_mode, self._keyless = False, launch.prefers_subscription
        # Not from the start: our `--settings` would replace any that the user's command gives.
        for last in (False, False, False, True):
            before = (self._with_mod, self._in_a_mode, self._keyless)
            try:
                self._start(children)
                return
            except EndedError:
                if last or before == (self._with_mod, self._in_a_mode, self._keyless):
                    raise

    def _start(self, children: Children) -> None:
        launch = self._launch
        self._child = start_agent(children, self._argv(), launch.cwd, self._environment())
        self._channel = Channel(Lines(self._child.process))
        self._closed = False
        self.caveats: tuple[Caveat, ...] = ()
        try:
            self._shake_hands()
        except BaseException:
            self._end()
            raise

    @property
    def alive(self) -> bool:
        return not self._closed and self._child.process.poll() is None

    def turn(self, prompt: str, gate: Gate, timeout: float, idle_timeout: float) -> TurnResult:
        subscribed = self._channel.subscribed
        if subscribed and account.account_marks(self._ask(SETTINGS)) != subscribed:
            self.close()
            return ACCOUNT_CHANGED
        if not self._wants_mod and needs_mod(gate.mask):
            self.close()
            return NEEDS_THE_MOD
        live = LiveTurn(self._channel, self._launch, gate, self._marks)
        try:
            with self._marks.holding(gate.mask):
                outcome = live.run(prompt, timeout, idle_timeout)
        except BaseException:
            self._end()  # At the end of its input it would go on, with no gate and no guard.
            raise
        if outcome.killed:
            self._end()
        elif live.guard.tainted or outcome.ending in REOPENS:
            self.close()  # The next process reads the login and what is left of the cap afresh.
        else:
            self._child.end_strays()
        if live.guard.tainted:
            mask_transcript(live.guard.tainted, gate.mask)
        spared = not self._wants_mod and outcome.detail == SHOWED_A_SECRET.detail
        return NEEDS_THE_MOD if spared else outcome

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
            self._settings_file.unlink(missing_ok=True)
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
        }
        flags = ["-p", "--verbose", "--include-partial-messages", "--include-hook-events"]
        flags += MOD_FLAGS if self._with_mod else []
        if launch.model:
            options["--model"] = launch.model
        ours: Message = {"sandbox": launch.sandbox} if launch.sandbox else {}
        if self._in_a_mode:
            ours["env"] = MODES_OFF
        if ours or launch.account:
            theirs = account.flag_settings(launch.arguments, launch.cwd)  # Ours replaces them.
            settings = account.merged(theirs, dict(launch.account), ours)
            account.write_private(self._settings_file, settings)
            options["--settings"] = str(self._settings_file)
        if launch.budget_usd:  # For requests that follow no tool call, and so pass no gate.
            options["--max-budget-usd"] = f"{max(launch.budget_usd, 1e-6):.6f}"
        if launch.schema:  # Nothing in the tree under review may instruct its reviewer.
            options |= {"--json-schema": json.dumps(launch.schema), "--setting-sources": "user"}
            flags += ["--strict-mcp-config", "--no-session-persistence"]
        return [*launch.command, *launch.arguments, *flags, *chain(*options.items())]

    def _environment(self) -> dict[str, str]:
        environment = {**self._launch.environment, **MODES_OFF, **self._marks.environment}
        if self._keyless:
            environment = account.without_keys(environment)
        if self._launch.schema:
            # The system prompt would name a memory folder after the throwaway copy, and so could
            # never be read from the provider's cache. The folder would be left behind, too.
            environment["CLAUDE_CODE_DISABLE_AUTO_MEMORY"] = "1"
        return environment | {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1", "AUTOMATA_GUARDED": "1"}

    def _shake_hands(self) -> None:
        """Initialise the session.

        Before any spending: the guard is in place, and a resumed session's total is known.
        """
        hello = self._ask({"subtype": "initialize", "hooks": HOOKS})
        self._channel.hooks = self._ask(HOOKS_LISTING)
        if problem := mode_problem(self._channel.hooks):
            self._in_a_mode = True
            raise EndedError(TurnResult("cannot_start", problem))
        self.payer = account.payer_in(hello)
        if not (hello.get("hooks_applied") and hello.get("hook_on_failure_supported")):
            needed = ".".join(map(str, VERSION_MIN))
            problem = f"The guard cannot be installed. Update Claude Code to {needed} or later."
        elif self._launch.sandbox and not hello.get("sandbox_enabled"):
            problem = "Claude Code did not switch its sandbox on. Update it, or set sandbox to off."
        elif self._keyless and self.payer == account.NOBODY:
            self._keyless = False  # This host may have a key instead, which is then capped.
            problem = "No subscription is logged in."
        if problem:
            raise EndedError(TurnResult("cannot_start", problem))
        if self._launch.sandbox:
            self._tighten_sandbox(self._launch.sandbox)
        if self.payer.subscription:
            settings = self._ask(SETTINGS)
            self.payer = account.behind_gateway(self.payer, settings, self._launch.environment)
            if self.payer.subscription:
                self._channel.subscribed = account.account_marks(settings)
        so_far = part(self._ask(USAGE), "session")
        self._channel.counted_usd = float(so_far.get("total_cost_usd") or 0)
        self._channel.counted_tokens = tokens_in(part(so_far, "model_usage"))

    def _tighten_sandbox(self, sandbox: Message) -> None:
        launch = self._launch
        home = home_in(launch.environment)
        tight = tighten(sandbox, self._ask(SETTINGS), home, launch.cwd)
        left = tight.left
        if tight.sandbox != sandbox:
            self._ask({"subtype": "apply_flag_settings", "settings": {"sandbox": tight.sandbox}})
            if not tight.is_in_force(self._ask(SETTINGS)):
                left += (SandboxLoosened("unclosed"),)
        if left and launch.settings.sandbox == "required":
            problem = f"The sandbox is required. {render(left[0])}. Take that out of them."
            raise EndedError(TurnResult("cannot_start", problem))
        self._channel.excludes_commands, self.caveats = tight.excludes_commands, left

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
            self._with_mod &= MODS_FORBIDDEN not in said
            if self._launch.resume and "No conversation found" in said:
                raise ForgottenError from None
            ended = from_exit(self._child.process.returncode, said, time.time())
            if ended.ending != "incomplete":
                raise EndedError(ended) from None
            problem = f"The agent did not start: {ended.detail}. Try `automata doctor`."
        else:
            problem = "The agent does not answer on stream-json. Try `automata doctor`."
        raise EndedError(TurnResult("cannot_start", problem))
