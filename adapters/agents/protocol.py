"""All that the runner asks of an agent, and all that an agent may ask of the runner."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from events.base import Event
from events.causes.caveats import Caveat
from events.settings import AgentKind, Settings
from events.turns import Ending, Role
from events.values import Report
from toolkit.processes.children import Child, Children
from toolkit.secrets.mask import Mask


@dataclass(frozen=True)
class Launch:
    """All that is needed to open one session."""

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
    account: Mapping[str, Any] = field(default_factory=dict)  # As `Driver.account` gives it.
    prefers_subscription: bool = False  # To a key in the environment.
    mask: Mask = field(default_factory=Mask)  # As it is when the session opens.


@dataclass(frozen=True)
class Payer:
    """Who pays for a session, as the agent itself says."""

    name: str
    subscription: bool = False


@dataclass(frozen=True)
class TurnResult:
    """How a turn ended."""

    ending: Ending
    detail: str = ""
    text: str = ""  # The agent's last message.
    answer: dict[str, Any] | None = None
    resets_at: float | None = None
    killed: bool = False  # So its last request went unreported.
    abandoned: bool = False  # It was interrupted during a request, which it does not report.
    report: Report | None = None  # In place of the one in `text`.
    earlier: tuple[str, ...] = ()  # Its last messages before a hook made it go on.


class EndedError(Exception):
    """The session could not be opened."""

    def __init__(self, outcome: TurnResult) -> None:
        self.outcome = outcome


class ForgottenError(Exception):
    """The conversation to resume no longer exists."""


class Gate(Protocol):
    """One turn's way to the log, the guard and the caps."""

    mask: Mask  # Of the secrets that the model must not be shown.

    def record(self, *facts: Event) -> None: ...

    def transcribe(self, line: str) -> None: ...

    def denied(self, tool: str, tool_input: Mapping[str, Any], category: str, cause: str) -> None:
        """The agent's own settings kept this call from running."""

    def spent(self, usd: float, tokens: int) -> None:
        """Record what was spent since the last call."""

    def refusal(
        self, tool: str, tool_input: Mapping[str, Any], cwd: str, *, vouched: bool = True
    ) -> str | None:
        """Why this call may not run. `vouched` is as for `Guard.judge`."""

    def may_read(self, path: Path) -> bool: ...

    def objection(self, subagent: Mapping[str, Any]) -> str | None:
        """Why this subagent may not stop yet."""

    def halt(self) -> TurnResult | None:
        """Why the turn must end at once."""

    def barred(self) -> TurnResult | None:
        """Why no further request may be made."""

    def take_messages(self) -> str:
        """What the owner has said since the agent last heard."""

    def now(self) -> float: ...

    def scrub(self, text: str) -> str: ...


class Session(Protocol):
    """One conversation with an agent. Opening it spends nothing."""

    id: str
    caveats: tuple[Caveat, ...]  # What it turned out to run without, for the gaps.
    payer: Payer | None  # None for an agent that `billing` does not concern.

    @property
    def alive(self) -> bool:
        """Whether it can take another turn of the same conversation."""

    def turn(self, prompt: str, gate: Gate, timeout: float, idle_timeout: float) -> TurnResult:
        """Run one turn.

        When it returns, nothing that the agent started is still changing the tree.
        """

    def close(self) -> None: ...


@dataclass(frozen=True)
class Driver:
    """One kind of agent. Each has one, as `DRIVER` in `agents/KIND/driver.py`."""

    open: Callable[[Launch, Children], Session]
    why_no_sandbox: Callable[[tuple[str, ...]], str | None]  # Is given the command line.
    # Raises SetupError for a command line that cannot serve in that folder and environment.
    try_out: Callable[[Sequence[str], Path, Mapping[str, str]], object] | None = None
    # The settings that every role gets, from the owner's root, folder and the worker's arguments.
    account: Callable[[Path, Path, Sequence[str]], Mapping[str, Any]] = lambda *_: {}
    # Which of the worker's arguments the other roles get.
    account_arguments: Callable[[Sequence[str]], list[str]] = lambda _: []
    reads_without_commands: bool = False  # So a read-only role needs no sandbox.
    starts_early: bool = False  # Its process outlasts a turn, so it can start during the baseline.
    payer: str = ""  # In words. Empty where the `billing` setting decides.
    # What the owner must be told of it in any role, and as the worker.
    lacks: Callable[[str, AgentKind], Caveat] | None = None
    worker_lacks: Callable[[str, AgentKind], Caveat] | None = None


def start_agent(
    children: Children, argv: Sequence[str], cwd: Path, environment: Mapping[str, str]
) -> Child:
    try:
        return children.start(argv, cwd, environment, stdin=True)
    except InterruptedError as error:
        raise EndedError(TurnResult("stopped", str(error))) from error
    except OSError as error:
        problem = f"The agent cannot be started ({error}). Try `automata doctor`."
        raise EndedError(TurnResult("cannot_start", problem)) from error
