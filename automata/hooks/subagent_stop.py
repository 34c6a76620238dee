"""`automata hook subagent-stop`: the report gate, one process for each stop."""

import hashlib
import json
import os
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from automata.hooks.pre_tool_use import own_folders
from toolkit.subagent_reports.report_gate import SEND_BACKS_MAX, ReportGate, identity

LET_STOP, SEND_BACK = 0, 2
FORGET_AFTER_SECONDS = 7 * 24 * 3600


class _GateWithCountsOnDisk(ReportGate):
    """The report gate, with its count of refusals in a file.

    Each stop is judged by a new process, which remembers nothing.
    """

    def count_refusal(self, payload: Mapping[str, Any]) -> int:
        state, _ = own_folders(str(Path.home()))
        try:
            return _count(Path(state, "send-backs"), identity(payload))
        except OSError:
            # With nowhere to count, Claude Code's own flag still tells a first stop from the rest.
            return SEND_BACKS_MAX + 1 if payload.get("stop_hook_active") else SEND_BACKS_MAX


def main() -> int:
    if os.environ.get("AUTOMATA_GUARDED") == "1":
        return LET_STOP
    try:
        payload = json.loads(sys.stdin.buffer.read())
        if not isinstance(payload, dict):
            raise ValueError("it is not an object")
    except (ValueError, RecursionError) as error:
        print(f"automata: stdin must hold a SubagentStop hook's JSON: {error}", file=sys.stderr)
        return SEND_BACK
    workspace = os.environ.get("CLAUDE_PROJECT_DIR") or payload.get("cwd") or "."
    gate = _GateWithCountsOnDisk(Path(str(workspace)))
    if reason := gate.objection(payload, None):
        print(reason, file=sys.stderr)
        return SEND_BACK
    if faults := gate.faults(payload, None):
        notice = f"Automata: {payload['agent_type']} stopped without a valid report: {faults[0]}"
        print(json.dumps({"systemMessage": notice}))
    return LET_STOP


def _count(folder: Path, subagent: str) -> int:
    """One appended byte a refusal, so that hooks that run at once need no lock."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for old in folder.iterdir():
        with suppress(FileNotFoundError):
            if time.time() - old.stat().st_mtime > FORGET_AFTER_SECONDS:
                old.unlink()
    with (folder / hashlib.sha256(subagent.encode()).hexdigest()).open("ab", buffering=0) as file:
        file.write(b".")
        return file.tell()
