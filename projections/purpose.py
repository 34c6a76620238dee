"""The purpose with its revisions, and what the planner has been asked and has learned."""

from typing import Final

from msgspec import Struct

from events.purpose import (
    AnswerScreened,
    ChangeCommitted,
    CourseReviewed,
    GuidanceProposed,
    PlannerIdled,
    PurposeDrawn,
    PurposeStated,
)
from projections.folds.fold import Fold

# The kinds of planner task that the fleet asks for by itself.
BEGIN: Final = "purpose"
REFILL: Final = "refill"
RETROSPECT: Final = "retrospect"
IMPROVE: Final = "improve"
SPLIT: Final = "split"
JUDGE_CHANGE: Final = "judge_change"

REVIEWS_KEPT = 10


class PurposeRevision(Struct):
    seq: int
    time: float
    words: str
    purpose: str = ""  # As a planner put it.


class Purpose(Struct):
    revisions: list[PurposeRevision] = []
    strategy: str = ""  # As last drawn. An improvement may stand in for it.
    claude_md: str = ""  # Still to be committed.
    check: str = ""  # A planner's, for a workspace that had none. A mission has passed it.

    task: str = ""  # The one planner task whose answer is still to be acted on.
    objections: dict[str, str] | None = None  # None until that answer has been screened.
    replaces: str = ""  # The file's text that the change in that answer would replace.
    faults: int = 0  # Planning sessions in a row that gave nothing to use.
    last_fault: str = ""  # What was wrong with the latest of those.
    idle: PlannerIdled | None = None
    news: bool = False  # A mission has ended since the planner was last asked.
    await_news: bool = False  # Until then it has nothing more to propose.
    guidance: GuidanceProposed | None = None  # That the judge is still to rule on.
    unruled: int = 0  # The judge's sessions on the present change that gave no verdict.

    unreviewed: int = 0
    reviews: list[CourseReviewed] = []
    findings: tuple[str, ...] = ()  # Not yet taken up.
    lessons: tuple[str, ...] = ()

    @property
    def drawn(self) -> bool:
        return bool(self.revisions and self.revisions[-1].purpose)

    @property
    def text(self) -> str:
        """The owner's own words until a planner has read them."""
        return self.revisions[-1].purpose or self.revisions[-1].words if self.revisions else ""

    def wake(self) -> None:
        self.idle, self.faults, self.await_news = None, 0, False


fold: Fold[Purpose] = Fold()


@fold.on
def record_purpose_stated(purpose: Purpose, event: PurposeStated) -> None:
    purpose.revisions.append(PurposeRevision(event.seq, event.time, event.words))
    purpose.strategy, purpose.guidance = "", None
    purpose.wake()


@fold.on
def record_purpose_drawn(purpose: Purpose, event: PurposeDrawn) -> None:
    # The owner may have spoken again while this was being decided.
    answered = next(each for each in reversed(purpose.revisions) if each.seq <= event.cause)
    answered.purpose = event.purpose
    purpose.strategy, purpose.claude_md = event.strategy, event.claude_md


@fold.on
def record_answer_screened(purpose: Purpose, event: AnswerScreened) -> None:
    if event.mission == purpose.task:
        purpose.objections, purpose.replaces = event.objections, event.replaces


@fold.on
def record_planner_idled(purpose: Purpose, event: PlannerIdled) -> None:
    if not purpose.revisions or purpose.revisions[-1].seq <= event.cause:
        purpose.idle = event


@fold.on
def record_course_reviewed(purpose: Purpose, event: CourseReviewed) -> None:
    purpose.reviews = [*purpose.reviews, event][-REVIEWS_KEPT:]
    purpose.findings, purpose.lessons = event.findings, event.lessons or purpose.lessons


@fold.on
def record_guidance_proposed(purpose: Purpose, event: GuidanceProposed) -> None:
    if not purpose.revisions or purpose.revisions[-1].seq <= event.cause:
        purpose.guidance, purpose.unruled = event, 0


@fold.on
def record_change_committed(purpose: Purpose, event: ChangeCommitted) -> None:
    if not event.improvement:
        purpose.claude_md = ""
