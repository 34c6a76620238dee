"""What the owner is told, and need not answer."""

from events.causes.base import Cause, Sentence
from events.causes.edits import ChangedWords
from events.causes.issues import IssueNotTaken
from events.causes.planning import CheckProposed, IdleReason, NothingUsable, Refusal, TrialReason
from events.causes.pulls import GitHubAwaited, PullReady
from events.values import Lag


class MessageTooLate(Cause, frozen=True, tag="message_too_late"):
    mission: str


class PurposeRead(Cause, frozen=True, tag="purpose_read"):
    purpose: str


class OnCourse(Cause, frozen=True, tag="on_course"):
    assessment: str


class Drifted(Cause, frozen=True, tag="drifted"):
    drift: str
    mission: str = ""  # That realigns the work, if one was queued.


class AddedCheckRefused(Cause, frozen=True, tag="added_check_refused"):
    mission: str
    command: str
    objection: str


class ChangeRefused(Cause, frozen=True, tag="change_refused"):
    improvement: str
    target: str
    refusal: Refusal
    reason: str  # That the change was proposed for.
    words: ChangedWords | None = None


class ChangeAccepted(Cause, frozen=True, tag="change_accepted"):
    task: str
    target: str
    reason: str  # That the change was proposed for.
    words: ChangedWords
    trial: bool


class MissionSplit(Cause, frozen=True, tag="mission_split"):
    mission: str
    parts: tuple[str, ...]
    reason: str


class TrialEnded(Cause, frozen=True, tag="trial_ended"):
    improvement: str
    target: str
    keep: bool
    reason: TrialReason
    words: ChangedWords | None = None


class PlannerIdle(Cause, frozen=True, tag="planner_idle"):
    reason: IdleReason


class TaskWasted(Cause, frozen=True, tag="task_wasted"):
    fault: NothingUsable


class BranchLags(Cause, frozen=True, tag="branch_lags"):
    lag: Lag


class RemoteAwaited(Cause, frozen=True, tag="remote_awaited"):
    host: str
    error: str


class SandboxWidened(Cause, frozen=True, tag="sandbox_widened"):
    grants: str  # As the sandbox describes them.


News = (
    MessageTooLate
    | PurposeRead
    | OnCourse
    | Drifted
    | AddedCheckRefused
    | CheckProposed
    | ChangeRefused
    | ChangeAccepted
    | MissionSplit
    | TrialEnded
    | PlannerIdle
    | TaskWasted
    | BranchLags
    | RemoteAwaited
    | PullReady
    | GitHubAwaited
    | IssueNotTaken
    | SandboxWidened
    | Sentence
)
