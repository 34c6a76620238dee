"""Why a mission ended, or went without its second opinion."""

from events.causes.base import Cause
from events.causes.caps import Cap
from events.causes.issues import Withdrawn
from events.causes.verdicts import BaselineRan, Verdict
from events.causes.waits import Delay


class CheckPassed(Cause, frozen=True, tag="check_passed"):
    pass


class TaskAnswered(Cause, frozen=True, tag="task_answered"):
    pass


class TaskUnanswered(Cause, frozen=True, tag="task_unanswered"):
    ending: str
    detail: str


class NoUsablePlan(Cause, frozen=True, tag="no_usable_plan"):
    attempts: int
    check: Verdict | BaselineRan


class FailureRepeated(Cause, frozen=True, tag="failure_repeated"):
    times: int


class FailuresAlternated(Cause, frozen=True, tag="failures_alternated"):
    pass


class RoundsUsed(Cause, frozen=True, tag="rounds_used"):
    rounds: int


class NoVerdict(Cause, frozen=True, tag="no_verdict"):
    ending: str  # Of the verifier's last turn.


class ApiRefuses(Cause, frozen=True, tag="api_refuses"):
    detail: str


class CancelledByOwner(Cause, frozen=True, tag="cancelled_by_owner"):
    pass


class NotApproved(Cause, frozen=True, tag="not_approved"):
    pass


class DependencyCancelled(Cause, frozen=True, tag="dependency_cancelled"):
    mission: str


class DependencyFailed(Cause, frozen=True, tag="dependency_failed"):
    mission: str


class PurposeChanged(Cause, frozen=True, tag="purpose_changed"):
    pass


EndReason = (
    CheckPassed
    | TaskAnswered
    | TaskUnanswered
    | NoUsablePlan
    | FailureRepeated
    | FailuresAlternated
    | RoundsUsed
    | NoVerdict
    | ApiRefuses
    | CancelledByOwner
    | Withdrawn
    | NotApproved
    | DependencyCancelled
    | DependencyFailed
    | PurposeChanged
    | Cap
    | Delay
)


class NoRoundLeft(Cause, frozen=True, tag="no_round_left"):
    pass


class ReviewBrokeOff(Cause, frozen=True, tag="review_broke_off"):
    ending: str
    detail: str


class TurnsCutShort(Cause, frozen=True, tag="turns_cut_short"):
    pass


class ReviewUnusable(Cause, frozen=True, tag="review_unusable"):
    pass


DropReason = NoRoundLeft | TurnsCutShort | ReviewBrokeOff | ReviewUnusable | Cap | Delay
