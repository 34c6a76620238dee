"""Asking Claude Code about its set-up, in a process that sends no request and runs no hook."""

import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from adapters.agents.claude.account import merged, write_private
from adapters.agents.claude.modes import MODES_OFF
from adapters.agents.messages import Message, parse, part

SECONDS_MAX = 15
FLAGS = (
    *("-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"),
    *("--strict-mcp-config", "--no-session-persistence"),
)


def inquire(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    settings: Message,
    questions: Sequence[str] = ("initialize",),
) -> dict[str, Message]:
    """The answer to each control request. It is empty where none came."""
    lines = "".join(
        json.dumps({"type": "control_request", "request_id": name, "request": {"subtype": name}})
        + "\n"
        for name in questions
    )
    with tempfile.TemporaryDirectory(prefix="automata-") as scratch:
        file = Path(scratch, "settings.json")
        write_private(file, merged(settings, {"disableAllHooks": True, "env": MODES_OFF}))
        try:
            said = subprocess.run(
                [*command, *FLAGS, "--settings", str(file)],
                cwd=folder,
                env={**environment, **MODES_OFF},
                input=lines.encode(),
                capture_output=True,
                timeout=SECONDS_MAX,
            ).stdout
        except subprocess.TimeoutExpired as late:
            said = late.stdout or b""
        except OSError:
            said = b""
    responses = [part(parse(line), "response") for line in said.splitlines()]
    answers = {str(each.get("request_id")): part(each, "response") for each in responses}
    return {name: answers.get(name, {}) for name in questions}
