"""One mission's state. It only records: the rules are the supervisor's."""

from copy import copy
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import replace

from events.causes.issues import Withdrawn
from events.checks import CheckRequested, LandingRequested
from events.issues import Remark
from events.missions import MissionEnded, Outcome, WaitStarted
from events.owner import MissionQueued
from events.settings import Settings
from events.turns import TurnRequested
from projections.mission_checks import Checks, Stage
from projections.mission_parts import (
    Delivery,
    Effect,
    Lease,
    Messages,
    OwnerMessage,
    Spending,
    Turns,
)
from projections.pulls import PullProgress
from toolkit.shell.joining import both_must_pass

PARTS = ("lease", "effect", "spending", "turns", "messages", "checks", "delivery", "pull")
TITLE_CHARS = 80
Kind = Literal["run", "worktree", "planner_task"]


def shortened(text: str) -> str:
    """The first line, cut between words to a title's length."""
    line = text.strip()[: TITLE_CHARS + 1].partition("\n")[0]
    if len(line) <= TITLE_CHARS:
        return line
    words = line[:TITLE_CHARS].rpartition(" ")[0].rstrip(" ,;:")
    return (words if len(words) > TITLE_CHARS // 2 else line[: TITLE_CHARS - 1]) + "…"


class Mission(Struct, omit_defaults=True):
    id: str
    queued: MissionQueued
    settings: Settings
    policy: str = ""
    deadline: float | None = None
    attended: bool = False
    added_check: str = ""  # A planner's command, which must pass beside `settings.test`.
    ended: MissionEnded | None = None
    cancelling: bool = False
    wait: WaitStarted | None = None

    lease: Lease = field(default_factory=Lease)
    effect: Effect = field(default_factory=Effect)
    spending: Spending = field(default_factory=Spending)
    turns: Turns = field(default_factory=Turns)
    messages: Messages = field(default_factory=Messages)
    checks: Checks = field(default_factory=Checks)
    delivery: Delivery = field(default_factory=Delivery)
    pull: PullProgress = field(default_factory=PullProgress)

    answer: dict[str, Any] | None = None  # A planner task's.
    remarks: tuple[Remark, ...] = ()  # On the issue that it came from.
    withdrawn: Withdrawn | None = None

    sized: bool = False  # The planner has been asked whether it fits one sitting.
    parts: tuple[str, ...] = ()  # The missions that it was split into.
    whole: MissionQueued | None = None  # The one that it is a part of.
    tests_added: int = 0  # As of its last full check.
    defect_found: bool = False  # By the reviewer, in work that was green.

    @property
    def outcome(self) -> Outcome | None:
        return self.ended.outcome if self.ended else None

    @property
    def final(self) -> bool:
        return self.outcome in ("passed", "cancelled")

    @property
    def may_be_revised(self) -> bool:
        """Whether it has passed on a branch of its own, which feedback can still reopen."""
        return self.outcome == "passed" and bool(self.delivery.delivered) and not self.pull.closed

    @property
    def title(self) -> str:
        """The one given, or else the goal's first line."""
        return self.queued.title or shortened(self.queued.goal)

    @property
    def kind(self) -> Kind:
        """Work in the owner's own tree, the queue's work, or one question for the planner."""
        if self.queued.planner_task:
            return "planner_task"
        return "run" if self.queued.in_place else "worktree"

    @property
    def check_line(self) -> str:
        """The commands of its full check as one, to show or to search. They are run apart."""
        return both_must_pass(self.settings.test, self.added_check)

    @property
    def planning(self) -> bool:
        needless = self.checks.baseline and self.checks.baseline.is_target
        return self.settings.plan and not (self.checks.plan or self.turns.round or needless)

    @property
    def tolerating(self) -> bool:
        return self.settings.tolerate_failing or bool(self.checks.tolerate)

    @property
    def unheard(self) -> tuple[OwnerMessage, ...]:
        return tuple(each for each in self.messages.received if each.seq > self.messages.heard)

    @property
    def untold(self) -> tuple[OwnerMessage, ...]:
        return tuple(each for each in self.messages.received if each.seq > self.messages.told)

    @property
    def owed(self) -> tuple[OwnerMessage, ...]:
        """The messages that must be heard before it passes."""
        return tuple(each for each in self.unheard if each.seq > self.messages.waived)

    @property
    def stage(self) -> Stage:
        return self.checks.opinion.stage if self.checks.opinion else "none"

    @property
    def turn(self) -> TurnRequested | None:
        return self.effect.pending if type(self.effect.pending) is TurnRequested else None

    @property
    def being_worked_on(self) -> bool:
        return type(self.effect.pending) is TurnRequested and self.effect.pending.role == "worker"

    @property
    def being_judged(self) -> bool:
        """Whether a read-only role has the turn."""
        return type(self.effect.pending) is TurnRequested and self.effect.pending.role != "worker"

    def begin(self, intent: TurnRequested | CheckRequested | LandingRequested) -> None:
        self.effect.pending, self.effect.step = intent, intent.step
        self.effect.interrupt, self.effect.loop = None, ""
        self.effect.faults, self.effect.fault = self.effect.faults if self.effect.fault else 0, None

    def settle_appeal(self) -> None:
        self.turns.appeal, self.checks.weakened_between_turns = None, False

    def copy(self) -> "Mission":
        """A copy that later events leave alone, for another thread or other rules."""
        return replace(self, **{part: copy(getattr(self, part)) for part in PARTS})
