"""Events of an agent's turn."""

from typing import Any, Literal

from events.base import Event, MissionEvent, StepEvent
from events.causes.caveats import Caveat
from events.causes.waits import Interruption
from events.check_results import Fault
from events.settings import AgentKind
from events.values import Report, Window

Role = Literal["worker", "reviewer", "verifier", "arbiter", "planner"]
Ending = Literal[
    "completed",
    "incomplete",  # The agent exited or crashed without a result.
    "timed_out",
    "interrupted",  # By the supervisor, for going round in circles.
    "stopped",  # By a cap, a pause, a cancel or a shutdown.
    "lost",  # Its runner died.
    "overloaded",
    "limited",
    "no_access",  # A dead login, no credit or a monthly limit.
    "rejected",  # The API refused the request itself.
    "cannot_start",
    "hook_stopped",  # By one of the user's own hooks.
]
# The agent had its chance. After any other ending the same round goes on.
USES_A_ROUND: frozenset[Ending] = frozenset({"completed", "incomplete", "timed_out", "interrupted"})


class TurnRequested(StepEvent, frozen=True, tag="turn_requested"):
    role: Role
    task: str  # The name of its prompt.
    timeout: float
    idle_timeout: float
    round: int = 0  # 0 is planning, and every role but the worker.
    session: int = 0  # A worker's turns with one number share a conversation.
    stuck: bool = False  # One more failure like this ends the mission.


class TurnStarted(StepEvent, frozen=True, tag="turn_started"):
    session_id: str
    fresh: bool
    checkpoint: str
    prompts: dict[str, str]  # Name -> version.
    heard: int = 0  # The last of the owner's words that the prompt holds.
    caveats: tuple[Caveat, ...] = ()  # What this session runs without, for the gaps.
    billed_to: str = ""  # Who pays, if Claude Code has the turn and shows no subscription.
    cap_usd: float | None = None  # The mission's from here on, if it thereby leaves a subscription.


class ToolCalled(MissionEvent, frozen=True, tag="tool_called"):
    call: str
    tool: str
    key: str  # Equal for equal inputs.
    target: str = ""  # The path, relative to the workspace, or the command.
    runs_tests: bool = False
    outline: str = ""  # Of the whole command, without the agent's prose. Empty if it is `target`.
    reads: tuple[str, ...] = ()  # The files that the command prints or searches.


class ToolFinished(MissionEvent, frozen=True, tag="tool_finished"):
    call: str
    error: str | None = None
    exit_code: int | None = None  # Of a Bash command that ran.


class ToolDenied(MissionEvent, frozen=True, tag="tool_denied"):
    tool: str
    key: str
    target: str
    category: str
    message: str
    ask: bool = False


class GrantUsed(MissionEvent, frozen=True, tag="grant_used"):
    key: str


class OwnerHeard(MissionEvent, frozen=True, tag="owner_heard"):
    """The live agent was given the owner's words, up to the event numbered `heard`."""

    heard: int


class ContextCompacted(MissionEvent, frozen=True, tag="context_compacted"):
    """The agent replaced its conversation with a summary, which may lack what it was told."""

    tokens: int = 0  # Before, if the agent says.


class Spent(MissionEvent, frozen=True, tag="spent"):
    """Money that an agent spent. It counts whatever lease it comes from."""

    usd: float
    role: Role
    estimate: bool = False
    tokens: int = 0  # Sent and received, cached ones included.
    included: bool = False  # In a subscription, so the dollars are an equivalent.


class UsageObserved(Event, frozen=True, tag="usage_observed"):
    windows: dict[str, Window]
    overage: bool = False
    agent: AgentKind = "claude"


class LoopNoticed(MissionEvent, frozen=True, tag="loop_noticed"):
    step: int
    what: str


class InterruptRequested(StepEvent, frozen=True, tag="interrupt_requested"):
    reason: Interruption


class TurnEnded(StepEvent, frozen=True, tag="turn_ended"):
    ending: Ending
    detail: str = ""
    report: Report | None = None
    answer: dict[str, Any] | None = None  # Of a read-only role. Its reader validates it.
    resets_at: float | None = None
    tree: str = ""  # The working tree after a read-only turn, which the owner may have edited.
    transcript: str = ""
    fault: Fault = ""  # Of a "lost" one whose runner lives.
