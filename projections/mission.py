"""One mission's state. It only records: the rules are the supervisor's."""

from typing import Any, Literal

from msgspec import Struct

from events.checks import CheckFinished, CheckRequested, LandingFinished, LandingRequested
from events.missions import MissionEnded, Outcome, SpecVerified, WaitStarted
from events.opinions import ReviewBriefed
from events.owner import MissionQueued
from events.settings import Settings
from events.turns import ToolDenied, TurnEnded, TurnRequested
from events.values import Direction, Report, TestName, Weakening

Stage = Literal[
    "none", "requested", "briefed", "reviewed", "directed", "followed", "checked", "closed"
]


class Round(Struct, frozen=True):
    number: int
    summary: str
    result: str
    fingerprint: str  # Empty for a green one.


class OwnerMessage(Struct, frozen=True):
    """Something that the owner told this mission."""

    seq: int
    text: str  # Exactly as logged, which is how a redacted secret in it is found again.
    question: str = ""  # That it answers. These words are an agent's, or Automata's.


class Approval(Struct, frozen=True):
    weakening: Weakening
    by: str


class SecondOpinion(Struct):
    stage: Stage = "none"
    brief: ReviewBriefed | None = None
    review: TurnEnded | None = None
    directions: tuple[Direction, ...] = ()
    green: CheckFinished | None = None  # The check that prompted it.
    round: int = 0  # The round that follows the directions.
    files: tuple[str, ...] = ()  # The analysis before the directions: its files and calls.
    calls: int = 0
    cost_before: float = 0.0
    hindsight: CheckFinished | None = None
    dropped: str = ""

    def tests_added(self, check: CheckFinished) -> tuple[TestName, ...]:
        before = self.green.added_tests if self.green else ()
        return tuple(test for test in check.added_tests if test not in before)


class Mission(Struct, omit_defaults=True):
    id: str
    queued: MissionQueued
    settings: Settings
    policy: str = ""
    deadline: float | None = None
    attended: bool = False
    ended: MissionEnded | None = None
    cancelling: bool = False
    wait: WaitStarted | None = None

    # The lease, and the one effect that is under way
    host: str = ""
    epoch: int = 0
    slot: int | None = None
    step: int = 0
    pending: TurnRequested | CheckRequested | LandingRequested | None = None
    turn_live: bool = False
    interrupt: str = ""
    loop: str = ""
    fault: CheckFinished | LandingFinished | None = None  # The last step met our own trouble.
    faults: int = 0  # Such steps in a row.

    # Money
    cost_usd: float = 0.0
    estimated: bool = False
    last_request_usd: float = 0.0
    last_request_tokens: int = 0
    metered: bool = True  # No request has been sent since the last figure.
    running_calls: tuple[str, ...] = ()  # Of tools that make no requests themselves.
    left_subscription: bool = False  # It was ordered on one, and a session was billed otherwise.
    billed_from_usd: float | None = None  # Its cost when that first happened.

    # Turns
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
    summary: str = ""
    words: tuple[OwnerMessage, ...] = ()
    # Places in the log, which mark the words up to them.
    told: int = 0  # The last that the worker's session was given,
    heard: int = 0  # the last in a turn that it then completed,
    waived: int = 0  # and the last that the owner has let it finish without.
    insisted: bool = False  # The owner will not have it finish without them.
    helped: bool = False  # The owner has answered in a way that may have mended the environment.
    refusal: str = ""  # An arbiter's, of the change to the tests that still stands.
    asked_calls: tuple[ToolDenied, ...] = ()  # Not yet put to the owner.
    grants: tuple[str, ...] = ()
    acted: bool = False  # The worker has made a tool call.
    turn_since_check: bool = False
    undos: tuple[str, ...] = ()  # The trees from before each rollback that still stands.
    denials: int = 0
    caveats: tuple[str, ...] = ()

    # Checks
    baseline: CheckFinished | None = None
    plan: CheckFinished | None = None
    origin: str = ""  # What the mission's change is measured from.
    latest: str = ""  # Its latest checkpoint.
    base: str = ""  # The tree whose tests may not be weakened.
    check: CheckFinished | None = None
    unchecked: bool = False
    refused_checks: int = 0  # Of rounds: red, with something that the sandbox refused.
    refused_again: bool = False  # The last one too, in the same way, after a turn.
    touched: bool = False
    history: tuple[Round, ...] = ()
    stall_from: int = 0  # Rounds up to this one do not count towards stagnation.
    tolerate: bool | None = None  # The owner's answer.
    approvals: tuple[Approval, ...] = ()
    own_tests: tuple[TestName, ...] = ()
    flaky: tuple[str, ...] = ()
    opinion: SecondOpinion | None = None
    verdict: SpecVerified | None = None  # On the tree of `check`.

    # Landing
    branch: str = ""
    onto: str = ""
    prepared: tuple[str, ...] = ()  # The commands that set its worktree up.
    remake: bool = False  # Its worktree was made with another `prepare` or `copy_files`.
    landing: bool = False  # It holds the head of the landing queue.
    landed: LandingFinished | None = None
    obstacle: str = ""
    conflicts: tuple[str, ...] = ()
    reverted: bool = False

    answer: dict[str, Any] | None = None  # A chore's.

    @property
    def outcome(self) -> Outcome | None:
        return self.ended.outcome if self.ended else None

    @property
    def final(self) -> bool:
        return self.outcome in ("passed", "cancelled")

    @property
    def title(self) -> str:
        return self.queued.title or self.queued.goal.strip()[:80].partition("\n")[0]

    @property
    def takes_a_worker(self) -> bool:
        """Whether it is the queue's own work, in a worktree: neither a `run` nor a chore."""
        return not (self.queued.in_place or self.queued.chore)

    @property
    def planning(self) -> bool:
        return self.settings.plan and not self.plan and not self.round

    @property
    def tolerating(self) -> bool:
        return self.settings.tolerate_failing or bool(self.tolerate)

    @property
    def unheard(self) -> tuple[OwnerMessage, ...]:
        return tuple(word for word in self.words if word.seq > self.heard)

    @property
    def untold(self) -> tuple[OwnerMessage, ...]:
        return tuple(word for word in self.words if word.seq > self.told)

    @property
    def owed(self) -> tuple[OwnerMessage, ...]:
        """The words that must be heard before it passes."""
        return tuple(word for word in self.unheard if word.seq > self.waived)

    @property
    def stage(self) -> Stage:
        return self.opinion.stage if self.opinion else "none"

    @property
    def turn(self) -> TurnRequested | None:
        return self.pending if type(self.pending) is TurnRequested else None

    @property
    def being_worked_on(self) -> bool:
        return type(self.pending) is TurnRequested and self.pending.role == "worker"

    @property
    def being_judged(self) -> bool:
        """Whether a read-only role has the turn."""
        return type(self.pending) is TurnRequested and self.pending.role != "worker"

    def begin(self, intent: TurnRequested | CheckRequested | LandingRequested) -> None:
        self.pending, self.step = intent, intent.step
        self.interrupt = self.loop = ""
        self.faults, self.fault = self.faults if self.fault else 0, None
