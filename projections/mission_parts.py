"""The parts of a mission's state."""

from typing import Literal

from msgspec import Struct

from events.causes.base import Sentence
from events.causes.caveats import Caveat
from events.causes.endings import DropReason
from events.causes.evidence import Approver
from events.causes.obstacles import Obstacle
from events.causes.rulings import ChangeFact
from events.causes.waits import Interruption
from events.check_results import (
    BaselineResult,
    CheckNotMade,
    FullResult,
    HindsightResult,
    JudgedResult,
    PlanResult,
    RoundResult,
    WorkResult,
)
from events.checks import (
    CheckFinished,
    CheckKind,
    CheckRequested,
    DeliveredBranch,
    LandingFinished,
    LandingRequested,
)
from events.hosts import MissionSent
from events.opinions import ReviewBriefed
from events.turns import ToolDenied, TurnEnded, TurnRequested
from events.values import Direction, Report, TestName
from projections.rulings import Ruling, Subject
from projections.worker_account import WorkerAccount
from toolkit.integrity.weakening import Weakening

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
    by: Approver
    # The trees whose comparison showed it, by which it is known again after a change of wording.
    compared: tuple[str, str] | None = None
    # Of the judge's
    fact: ChangeFact | None = None
    criterion: str = ""
    reason: str = ""


class SecondOpinion(Struct):
    stage: Stage = "none"
    brief: ReviewBriefed | None = None
    review: TurnEnded | None = None
    directions: tuple[Direction, ...] = ()
    green: FullResult | None = None  # The check that prompted it.
    provisional: bool = False  # That check is still running. Unless it is green, this is void.
    round: int = 0  # The round that follows the directions.
    files: tuple[str, ...] = ()  # The analysis before the directions: its files and calls.
    calls: int = 0
    cost_before: float = 0.0
    hindsight: HindsightResult | None = None
    dropped: DropReason | None = None

    def tests_added(self, check: JudgedResult) -> tuple[TestName, ...]:
        before = self.green.added_tests if self.green else ()
        return tuple(test for test in check.added_tests if test not in before)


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


class Receipt(Struct, frozen=True):
    """Which check was recorded, when and by whom."""

    kind: CheckKind
    seq: int
    time: float
    actor: str


class Preview(Struct, frozen=True):
    """Work whose selected tests have passed, and whose whole suite is still to be heard."""

    step: int
    found: JudgedResult
    work: str  # As `Checks.work`.
    is_current: bool = True  # Nothing has happened since that calls for a new check.


class Checks(Struct, omit_defaults=True):
    """A mission's checks and reviews, and the trees that they are about."""

    proposed: bool = False  # The command is the planner's, since the workspace had none.
    baseline: BaselineResult | None = None
    began: float = 0.0  # When the baseline was recorded.
    plan: PlanResult | None = None
    spec_seq: int = 0  # The event that holds the plan's spec, which outlasts `plan`.
    origin: str = ""  # What the mission's change is measured from.
    checkpoint: str = ""  # Its latest checkpoint.
    base: str = ""  # The tree whose tests may not be weakened.
    last: BaselineResult | WorkResult | None = None  # The last check that gave a result.
    not_made: CheckNotMade | None = None  # One since that gave none.
    finished: Receipt | None = None  # Of the later of those two.
    unchecked: bool = False
    refused_checks: int = 0  # Of rounds: red, with something that the sandbox refused.
    refused_again: bool = False  # The last one too, in the same way, after a turn.
    touched: bool = False
    edited: tuple[str, ...] = ()  # The paths that the owner has changed by hand.
    weakened_between_turns: bool = False  # Tests were, so by no agent. Not yet dealt with.
    history: tuple[Round, ...] = ()
    stall_from: int = 0  # Rounds up to this one do not count towards stagnation.
    tolerate: bool | None = None  # The owner's answer.
    may_stay_red: tuple[str, ...] = ()  # Old failures outside the goal, with the owner's leave.
    in_scope: tuple[str, ...] = ()  # The old failures of which the judge last said otherwise.
    approvals: tuple[Approval, ...] = ()
    own_tests: tuple[TestName, ...] = ()
    flaky: tuple[str, ...] = ()
    opinion: SecondOpinion | None = None
    # The tree that rulings go by. It outlasts the check's own edits, and a landing's clean merge.
    work: str = ""
    rulings: tuple[Ruling, ...] = ()
    preview: Preview | None = None  # Until the next check has finished.
    preview_misled: bool = False  # That check was once not green, or was of another tree.

    @property
    def shown(self) -> JudgedResult | None:
        """The check whose work the reviewer and the judge read."""
        return self.preview.found if self.preview else self.judged

    @property
    def shown_work(self) -> str:
        return self.preview.work if self.preview else self.work

    def rulings_on_work(self, about: Subject) -> list[Ruling]:
        work = self.shown_work
        return [each for each in self.rulings if (each.work, each.about) == (work, about)]

    def ruling(self, about: Subject) -> Ruling | None:
        """The latest that holds for the work as it is."""
        return next(reversed(self.rulings_on_work(about)), None)

    @property
    def verdict(self) -> Ruling | None:
        """Whether the work as it is meets the goal, if the judge or the owner has said."""
        ruling = self.ruling("goal")
        return ruling if ruling and ruling.outcome != "undecided" else None

    @property
    def judged(self) -> WorkResult | None:
        """The last check, if it was of the plan or of a round."""
        return None if isinstance(self.last, BaselineResult) else self.last

    @property
    def of_round(self) -> RoundResult | None:
        """The last check, if it was of a round."""
        return self.last if isinstance(self.last, RoundResult) else None

    @property
    def error(self) -> str:
        """Why the last check could not be made, or why no work could pass the baseline's."""
        failed = self.not_made or self.baseline
        return failed.error if failed else ""

    def approve(self, weakenings: tuple[Weakening, ...], by: Approver, **words: str) -> None:
        last = self.judged
        is_about_last = last is not None and set(last.weakenings) == set(weakenings)
        compared = (self.base, last.tested) if last and is_about_last else None
        known = last.change_facts.facts if last and by == "arbiter" else ()
        facts = dict(zip(last.weakenings if last else (), known, strict=False))
        self.approvals += tuple(
            Approval(change, by, compared, facts.get(change), **words) for change in weakenings
        )

    def forget_baseline(self) -> None:
        self.baseline = self.last = self.not_made = self.finished = self.preview = None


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
