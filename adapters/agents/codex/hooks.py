"""Codex's hooks: installing them for one process, and hearing from them."""

import json
import re
import shlex
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from adapters.agents.codex import mcp, relay
from adapters.agents.codex.config import overrides
from adapters.agents.messages import Message, parse, part
from adapters.agents.protocol import Launch
from toolkit.errors import SetupError
from toolkit.processes.pipes import Lines

VERSION_MIN = (0, 173, 0)  # The hooks, the usage records and the sandbox were tested on it.
ANSWER_SECONDS = 30.0
EVENTS = ("UserPromptSubmit", "PreToolUse", "PostToolUse")
# A hook that fails or times out lets the call run. Only exit 2, with a reason, blocks it.
SCRIPT = (
    f'"$@"; case $? in 0) exit 0;; {relay.OBJECTED}) ;; '
    '*) echo "The guard cannot be reached." >&2;; esac; exit 2'
)
# Codex gives this to the user's shell, which need not understand `sh`.
COMMAND = shlex.join(["/bin/sh", "-c", SCRIPT, "sh", sys.executable, "-I", "-S", relay.__file__])
HOOK = [{"hooks": [{"type": "command", "command": COMMAND, "timeout": 86400}]}]
DEFINED = overrides({"features.hooks": True} | {f"hooks.{event}": HOOK for event in EVENTS})


def hook_flags(command: Sequence[str], cwd: Path, environment: Mapping[str, str]) -> list[str]:
    """Codex runs a hook only if its hash is trusted, and is asked for ours.

    Its flag for skipping that check would let a repository's own hooks run unreviewed too.
    """
    _require_codex(command, environment)
    questions: dict[str, Message] = {
        "hooks/list": {"cwds": [str(cwd)]},
        "config/read": {"cwd": str(cwd)},
    }
    listed, read = _ask([*command, "app-server", *DEFINED], cwd, environment, questions)
    trusted = {
        hook["key"]: {"trusted_hash": hook["currentHash"], "enabled": True}
        for folder in listed.get("data", ())
        for hook in folder.get("hooks", ())
        if (hook.get("source"), hook.get("command")) == ("sessionFlags", COMMAND)
    }
    if len(trusted) != len(EVENTS):
        raise SetupError("Codex does not take the guard's hooks. Ask its administrator for them.")
    approvals = mcp.left_to_the_guard(part(read, "config"))
    return [*DEFINED, *overrides({"hooks.state": trusted} | approvals)]


def vouched_mcp_tools(launch: Launch) -> set[str]:
    """The MCP tools that the user's set-up vouches for.

    It starts the user's servers to ask them, so it is left until such a tool is called.
    """
    argv = [*launch.command, "app-server", *mcp.config_flags(launch.arguments)]
    questions: dict[str, Message] = {
        "mcpServerStatus/list": {},
        "config/read": {"cwd": str(launch.cwd)},
    }
    with suppress(SetupError):  # Then only the policy can allow a tool.
        status, read = _ask(argv, launch.cwd, launch.environment, questions)
        return mcp.vouched_tools(status, part(read, "config"))
    return set()


def _require_codex(command: Sequence[str], environment: Mapping[str, str]) -> None:
    """Fail unless the program is a recent Codex.

    Before anything else, since another agent would take our arguments for a prompt.
    """
    argv = [*command, "--version"]
    try:
        said = subprocess.run(
            argv, env=environment, input=b"", capture_output=True, timeout=ANSWER_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SetupError(f"Codex cannot be started ({error}).") from error
    version = re.match(rb"codex\S* (\d+)\.(\d+)\.(\d+)", said.stdout)
    if not version or tuple(map(int, version.groups())) < VERSION_MIN:
        raise SetupError(
            f"{command[0]} is not Codex {'.'.join(map(str, VERSION_MIN))} or later. "
            "Update it, or give the path of `codex` (--agent-cmd, or the role's own)."
        )


def _ask(
    argv: list[str], cwd: Path, environment: Mapping[str, str], questions: Mapping[str, Message]
) -> list[Message]:
    pipe = subprocess.PIPE
    # It ends with its input, so it cannot outlive us.
    process = subprocess.Popen(argv, cwd=cwd, env=environment, stdin=pipe, stdout=pipe, stderr=pipe)
    lines = Lines(process)
    try:
        _answer(lines, "initialize", {"clientInfo": {"name": "automata", "version": "1"}})
        return [_answer(lines, method, given) for method, given in questions.items()]
    except (EOFError, TimeoutError) as error:
        said = lines.stderr[-500:] or "it printed no reason"
        raise SetupError(f"Codex does not start: {said}") from error
    finally:
        lines.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(2)
        process.kill()
        process.wait()


def _answer(lines: Lines, method: str, given: Message) -> Message:
    lines.send(json.dumps({"id": method, "method": method, "params": given}).encode() + b"\n")
    deadline = time.monotonic() + ANSWER_SECONDS
    while time.monotonic() < deadline:
        if (message := parse(lines.line(0.5) or b"")).get("id") == method:
            return part(message, "result")
    raise TimeoutError


class HookServer:
    """The runner's end of the relay. Codex waits until a hook is answered."""

    def __init__(self, path: Path) -> None:
        self._listener = socket.socket(socket.AF_UNIX)
        self._caller: socket.socket | None = None
        path.unlink(missing_ok=True)
        self._listener.bind(str(path))
        self._listener.listen(128)
        self._listener.setblocking(False)

    def take(self) -> Message | None:
        try:
            self._caller = self._listener.accept()[0]
        except BlockingIOError:
            return None
        self._caller.settimeout(ANSWER_SECONDS)
        with suppress(OSError), self._caller.makefile("rb") as received:
            if hook := parse(received.read()):
                return hook
        self._caller.close()
        return None

    def answer(self, objection: str) -> None:
        """An objection denies a call that is to come, and replaces the result of one that ran."""
        assert self._caller
        with self._caller, suppress(OSError):
            self._caller.sendall(
                relay.OBJECT + objection.encode(errors="replace") if objection else relay.GO_ON
            )

    def close(self) -> None:
        self._listener.close()
        if self._caller:
            self._caller.close()
