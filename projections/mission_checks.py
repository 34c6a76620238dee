"""The part of a mission's state that holds its checks, reviews and rulings."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from events.causes.endings import DropReason
from events.causes.evidence import Approver
from events.causes.rulings import ChangeFact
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
    CheckKind,
    SelectedTestsPassed,
)
from events.opinions import ReviewBriefed
from events.turns import TurnEnded
from events.values import Direction, TestName
from projections.rulings import Ruling, Subject
from toolkit.integrity.weakening import Weakening

Stage = Literal[
    "none", "requested", "briefed", "reviewed", "directed", "followed", "checked", "closed"
]


class Round(Struct, frozen=True):
    number: int
    summary: str
    result: str
    fingerprint: str  # Empty for a green one.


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


class Receipt(Struct, frozen=True):
    """Which check was recorded, when and by whom."""

    kind: CheckKind
    seq: int
    time: float
    actor: str


class Preview(Struct, frozen=True):
    """Work whose selected tests have passed, and whose whole suite is still to be heard."""

    event: SelectedTestsPassed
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
        return self.preview.event.found if self.preview else self.judged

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

    def lapse_rulings(self, lapses: Callable[[Ruling], bool]) -> None:
        self.rulings = tuple(replace(r, work=None) if lapses(r) else r for r in self.rulings)

    def forget_baseline(self) -> None:
        self.baseline = self.last = self.not_made = self.finished = self.preview = None
