"""The parts of a mission's state."""

from msgspec import Struct

from events.causes.base import Sentence
from events.causes.caveats import Caveat
from events.causes.obstacles import Obstacle
from events.causes.waits import Interruption
from events.checks import (
    CheckFinished,
    CheckRequested,
    DeliveredBranch,
    LandingFinished,
    LandingRequested,
)
from events.hosts import MissionSent
from events.turns import ToolDenied, TurnEnded, TurnRequested
from events.values import Report
from projections.worker_account import WorkerAccount


class OwnerMessage(Struct, frozen=True):
    """Something that the owner told this mission."""

    seq: int
    text: str  # Exactly as logged, which is how a redacted secret in it is found again.
    question: str = ""  # That it answers. These words are an agent's, or Automata's.


class Lease(Struct, omit_defaults=True):
    """The right of one host to work on a mission."""

    host: str = ""
    epoch: int = 0
    slot: int | None = None


class Effect(Struct, omit_defaults=True):
    """The one turn, check or landing that is under way."""

    step: int = 0
    pending: TurnRequested | CheckRequested | LandingRequested | None = None
    sent: MissionSent | None = None  # The latest, which may be for an earlier step.
    turn_live: bool = False
    interrupt: Interruption | None = None
    loop: str = ""
    fault: CheckFinished | LandingFinished | None = None  # The last step met our own trouble.
    faults: int = 0  # Such steps in a row.


class Spending(Struct, omit_defaults=True):
    """What a mission has cost, and what may be spent but not yet reported."""

    cost_usd: float = 0.0
    estimated: bool = False
    last_request_usd: float = 0.0
    last_request_tokens: int = 0
    metered: bool = True  # No request has been sent since the last figure.
    running_calls: tuple[str, ...] = ()  # Of tools that make no requests themselves.
    left_subscription: bool = False  # It was ordered on one, and a session was billed otherwise.
    billed_from_usd: float | None = None  # Its cost when that first happened.


class Turns(Struct, omit_defaults=True):
    """A mission's rounds, and its worker's session."""

    rounds: int = 0
    round: int = 0
    round_done: bool = True
    plan_attempts: int = 0
    session: int = 0
    session_id: str = ""
    session_from: int = 0  # The first round of this session.
    checkpoints: dict[int, str] = {}
    last_request: TurnRequested | None = None
    last_turn: TurnEnded | None = None
    cut_short: str = ""  # Why the worker's last turn did not finish.
    trouble: TurnEnded | None = None  # Not yet dealt with.
    setbacks: int = 0  # Turns in a row that came to nothing.
    appeal: Report | None = None  # Not yet dealt with.
    no_test: str = ""  # Why no test can hold the goal, if the worker has reported that.
    test_change: str = ""  # Its latest reason for changing a test, from the plan or any round.
    account: WorkerAccount = WorkerAccount()
    said: str = ""  # The summary of this round alone.
    # The event since which the session lacks its opening: a compaction, or a change of settings.
    outdated: int = 0
    planned_only: bool = False  # It was told not to implement, and has had no turn of work since.
    worked: int = 0  # The event that asked for the worker's latest turn.
    asked_calls: tuple[ToolDenied, ...] = ()  # Not yet put to the owner.
    grants: tuple[str, ...] = ()
    acted: bool = False  # The worker has made a tool call.
    turn_since_check: bool = False
    undos: tuple[str, ...] = ()  # The trees from before each rollback that still stands.
    denials: int = 0
    caveats: tuple[Caveat, ...] = ()

    @property
    def summary(self) -> str:
        return self.account.summary


class Messages(Struct, omit_defaults=True):
    """What the owner has told a mission, and how far its worker has got with that."""

    received: tuple[OwnerMessage, ...] = ()
    # Places in the log, which mark the messages up to them.
    told: int = 0  # The last that the worker's session was given,
    heard: int = 0  # the last in a turn that it then completed,
    waived: int = 0  # and the last that the owner has let it finish without.
    insisted: bool = False  # The owner will not have it finish without them.
    helped: bool = False  # The owner has answered in a way that may have mended the environment.


class Delivery(Struct, omit_defaults=True):
    """A mission's worktree and its landing."""

    branch: str = ""
    onto: str = ""
    prepared: tuple[str, ...] = ()  # The commands that set its worktree up.
    remake: bool = False  # Its worktree was made with another `prepare` or `copy_files`.
    landing: bool = False  # It holds the head of the landing queue.
    alone: bool = False  # Its next landing may not be in a batch.
    broken_off: int = 0  # Landings in a row that met our own trouble, perhaps after the move.
    landed: LandingFinished | None = None
    delivered: DeliveredBranch | None = None  # The latest, which a revision builds on.
    behind: bool = False  # Its work has yet to catch up with that branch.
    message: str = ""  # For its next commit, if the worker has given one.
    hook_refusals: dict[str, int] = {}  # The round in which each was first met.
    push_answers: dict[str, bool] = {}  # The owner's, by the key of what was held.
    obstacle: Obstacle | Sentence | None = None
    conflicts: tuple[str, ...] = ()
    reverted: bool = False
