"""Keeping secret values out of a conversation with Claude Code.

The mod in `mod/` does it for every kind of result. It slows each call, so a new session loads it
only where there are secrets. Without it, as also where settings switch mods off, a hook masks the
calls that succeed, and a failure that shows a secret ends the turn before the next request.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from adapters.agents.claude.account import API_KEYS, PLAN_TOKENS
from adapters.agents.messages import Message, part, text_of
from adapters.agents.protocol import Launch, TurnResult
from toolkit.files import write_whole
from toolkit.secrets.mask import Mask

MOD_FLAGS = ["--plugin-dir", str(Path(__file__).with_name("mod"))]
MODS_FORBIDDEN = "disableSideloadFlags"  # Named on stderr when an administrator has set it.
SHOWED_A_SECRET = TurnResult(
    "interrupted",
    "a failing call printed a secret, and Claude Code's settings switch off the mod that masks it",
)
NEEDS_THE_MOD = TurnResult("stopped", "to restart Claude Code with the mod that masks secrets")


def needs_mod(mask: Mask) -> bool:
    """Whether there is a secret other than the agent's own key, which few commands print."""
    return not set(mask.names.values()) <= {*API_KEYS, *PLAN_TOKENS}


class MarksFile:
    """What the mod reads. It lies in Automata's state, and only for as long as a turn lasts."""

    def __init__(self, launch: Launch) -> None:
        self._path = launch.notes / f"{launch.mission}-{launch.role}.marks"
        self.environment = {"AUTOMATA_MARKS": str(self._path)}
        self._written: Mask | None = None

    def write(self, mask: Mask) -> None:
        if mask is not self._written:
            write_whole(self._path, json.dumps([*mask.marks.items()]).encode())
            self._written = mask

    @contextmanager
    def holding(self, mask: Mask) -> Iterator[None]:
        self.write(mask)
        try:
            yield
        finally:
            self._path.unlink(missing_ok=True)
            self._written = None


def shows_a_secret(batch: Message, mask: Mask) -> bool:
    """Whether a tool's result holds a secret value.

    `batch` is the input of PostToolBatch, which holds the results as they would be sent.
    """
    texts = (text_of(part(call).get("tool_response")) for call in batch.get("tool_calls") or ())
    return any(mask.hide(text) != text for text in texts)


def mask_transcript(path: Path, mask: Mask) -> None:
    """Replace the secret values in a transcript.

    Once its process has ended, so that the conversation can be resumed without the secret.
    """
    lines = []
    with suppress(FileNotFoundError):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError):  # A line that a kill cut short.
                lines.append(json.dumps(mask.hide_in(json.loads(line)), separators=(",", ":")))
        write_whole(path, "\n".join([*lines, ""]).encode())
