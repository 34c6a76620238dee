"""Asking Claude Code about its set-up, in a process that sends no request and runs no hook."""

import json
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from adapters.agents.claude.account import merged, write_private
from adapters.agents.claude.modes import MODES_OFF
from adapters.agents.messages import Message, parse, part
from toolkit.processes.pipes import Lines

SECONDS_MAX = 15
EXIT_SECONDS = 2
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
    answers: dict[str, Message] = {}
    with tempfile.TemporaryDirectory(prefix="automata-") as scratch, suppress(OSError):
        file = Path(scratch, "settings.json")
        write_private(file, merged(settings, {"disableAllHooks": True, "env": MODES_OFF}))
        process = subprocess.Popen(
            [*command, *FLAGS, "--settings", str(file)],
            cwd=folder,
            env={**environment, **MODES_OFF},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        said = Lines(process)
        try:
            answers = _answers(said, lines.encode(), set(questions))
        finally:  # It is slow to exit, and nobody need wait for that.
            threading.Thread(target=_end, args=[said], name="inquiry").start()
    return {name: answers.get(name, {}) for name in questions}


def _answers(lines: Lines, asked: bytes, names: set[str]) -> dict[str, Message]:
    answers: dict[str, Message] = {}
    deadline = time.monotonic() + SECONDS_MAX
    lines.send(asked)
    assert lines.process.stdin
    lines.process.stdin.close()
    with suppress(EOFError):
        while names - answers.keys() and (left := deadline - time.monotonic()) > 0:
            response = part(parse(lines.line(left) or b""), "response")
            answers[str(response.get("request_id"))] = part(response, "response")
    return answers


def _end(lines: Lines) -> None:
    with suppress(subprocess.TimeoutExpired):
        lines.process.wait(EXIT_SECONDS)
    lines.process.kill()
    lines.process.wait()
    lines.close()
