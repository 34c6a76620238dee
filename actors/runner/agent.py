"""All that the runner asks of an agent, and all that an agent may ask of the runner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from actors.processes.children import Child, Children
from events.base import Event
from events.settings import Settings
from events.turns import Ending, Role


@dataclass(frozen=True)
class Launch:
    mission: str
    role: Role
    command: list[str]
    arguments: list[str]  # The user's own.
    root: Path
    cwd: Path
    environment: Mapping[str, str]
    settings: Settings
    model: str
    schema: dict[str, Any] | None  # Of the answer. A session that has one is read-only.
    resume: str
    budget_usd: float | None
    sandbox: dict[str, Any] | None  # As `sandbox_settings` gives it.
    notes: Path  # A folder on this host, for what a session needs in order to be resumed.


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    detail: str = ""
    text: str = ""  # The agent's last message.
    answer: dict[str, Any] | None = None
    resets_at: float | None = None
    killed: bool = False  # So its last request went unreported.


class EndedError(Exception):
    """The session could not be opened."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class ForgottenError(Exception):
    """The conversation to resume no longer exists."""


class Gate(Protocol):
    """One turn's way to the log, the guard and the caps."""

    def record(self, *facts: Event) -> None: ...

    def transcribe(self, line: str) -> None: ...

    def spent(self, usd: float, tokens: int) -> None: ...

    def refusal(self, tool: str, tool_input: Mapping[str, Any], cwd: str) -> str | None:
        """Why this call may not run."""

    def objection(self, subagent: Mapping[str, Any]) -> str | None:
        """Why this subagent may not stop yet."""

    def halt(self) -> Outcome | None:
        """Why the turn must end at once."""

    def barred(self) -> Outcome | None:
        """Why no further request may be made."""

    def news(self) -> str:
        """What the owner has said since the agent last heard."""

    def now(self) -> float: ...

    def scrub(self, text: str) -> str: ...


class Session(Protocol):
    id: str
    caveats: tuple[str, ...]  # What it runs without.

    @property
    def alive(self) -> bool: ...

    def turn(self, prompt: str, gate: Gate, timeout: float, idle_timeout: float) -> Outcome:
        """When it returns, nothing that the agent started is still changing the tree."""

    def close(self) -> None: ...


def start_agent(
    children: Children, argv: Sequence[str], cwd: Path, environment: Mapping[str, str]
) -> Child:
    try:
        return children.start(argv, cwd, environment, stdin=True)
    except InterruptedError as error:
        raise EndedError(Outcome("stopped", str(error))) from error
    except OSError as error:
        problem = f"The agent cannot be started ({error}). Set AUTOMATA_AGENT_CMD."
        raise EndedError(Outcome("cannot_start", problem)) from error
