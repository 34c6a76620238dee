"""Any program that takes the prompt on standard input and edits the tree."""

import json
import re
import time
import uuid
from dataclasses import replace

from adapters.agents.endings import from_exit, too_long
from adapters.agents.one_shot import one_shot
from adapters.agents.protocol import Driver, ForgottenError, Gate, Launch, Payer, TurnResult
from events.causes.caveats import Caveat, CommandUnobserved
from toolkit.processes.children import Children
from toolkit.processes.pipes import Lines

WATCH_SECONDS = 0.1
KEPT_BYTES = 200_000  # Of the end of its output, where a report or an answer stands.
NOT_RUNNABLE = (126, 127)
# Narrower than for a known agent: "step limit reached" is no reason to wait.
USAGE_LIMIT = re.compile("usage limit", re.IGNORECASE)
ANSWER = "\n\nChange no file. End with one object of this schema, in a ```json fence:\n{}\n"


class CommandSession:
    """A session with a plain command.

    It remembers nothing, so each turn is a new session and gets the whole story.
    """

    alive = False
    caveats: tuple[Caveat, ...] = ()
    payer: Payer | None = None

    def __init__(self, launch: Launch, children: Children) -> None:
        if launch.resume:
            raise ForgottenError
        self.id = str(uuid.uuid4())
        self._launch, self._children = launch, children

    def turn(self, prompt: str, gate: Gate, timeout: float, idle_timeout: float) -> TurnResult:
        """Silence is no sign of trouble here: many programs print only at their end."""
        launch = self._launch
        prompt += ANSWER.format(json.dumps(launch.schema)) if launch.schema else ""
        told = {"AUTOMATA_ROLE": launch.role, "AUTOMATA_ROLE_MODEL": launch.model}
        argv = [*launch.command, *launch.arguments]
        with one_shot(self._children, launch, argv, told, prompt) as lines:
            return _follow(lines, gate, timeout)

    def close(self) -> None:
        """Nothing runs between turns."""


def _follow(lines: Lines, gate: Gate, timeout: float) -> TurnResult:
    said, deadline = bytearray(), time.monotonic() + timeout
    while time.monotonic() < deadline:
        if halt := gate.halt():
            return halt
        try:
            line = lines.line(WATCH_SECONDS)
        except EOFError:
            return gate.halt() or _ended(lines, said.decode(errors="replace"), gate.now())
        if line is not None:
            gate.transcribe(line.decode(errors="replace"))
            said += line.removesuffix(b"\r") + b"\n"
            del said[:-KEPT_BYTES]
    return too_long(timeout)


def _ended(lines: Lines, said: str, now: float) -> TurnResult:
    code = lines.process.returncode
    if code == 0:
        return TurnResult("completed", text=said)
    if code in NOT_RUNNABLE:
        return TurnResult(
            "cannot_start", f"The agent's command exited {code}: {lines.stderr[-500:]}"
        )
    ended = from_exit(code, lines.stderr, now, USAGE_LIMIT)
    if ended.ending == "incomplete" and said.strip() and not lines.stderr:  # The cause may be here.
        ended = replace(ended, detail=f"{ended.detail}: {said.strip()[-500:]}")
    return replace(ended, killed=False)  # It has no cost to estimate.


DRIVER = Driver(
    CommandSession,
    why_no_sandbox=lambda _command: "a plain command has none",
    payer="whatever the command uses",
    lacks=CommandUnobserved,
)
