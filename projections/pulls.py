"""What is known of pull requests, and of the revisions that feedback leads to."""

from typing import Literal

from msgspec import Struct

from events.causes.pulls import Comment, Feedback
from events.checks import LandingFinished
from events.missions import MissionEnded
from events.pulls import GitHubTroubleChanged, PullClosed, PullOpened, PullSkipped

REVISIONS_UNASKED = 3


class Revision(Struct, frozen=True, omit_defaults=True):
    feedback: tuple[Feedback, ...]
    passed: MissionEnded  # The pass before it,
    landed: LandingFinished  # and what that delivered.
    heard: bool = False  # The worker has completed a turn on it.
    reply: str = ""  # What the worker said then.


class FeedbackAnswer(Struct, frozen=True):
    """What a finished revision has to say to one piece of feedback."""

    feedback: Feedback
    commit: str  # Empty if nothing changed.
    reply: str


class PullProgress(Struct, omit_defaults=True):
    """A mission's pull request and its revisions. With `deliver = "branch"`, only revisions."""

    opened: PullOpened | None = None
    closed: PullClosed | None = None
    skipped: PullSkipped | None = None
    described: int = 0  # The pass that the request shows.
    looked: int = 0  # The last look that was recorded.
    seen: tuple[str, ...] = ()  # The keys of all feedback.
    superseded: tuple[str, ...] = ()  # Commits that were delivered before the latest.
    waiting: tuple[Feedback, ...] = ()
    revision: Revision | None = None
    asked_for: tuple[Comment, ...] = ()  # In all revisions. They amend the goal.
    unanswered: tuple[FeedbackAnswer, ...] = ()
    revisions: int = 0
    allowed: int = REVISIONS_UNASKED  # So many, and then the owner is asked.
    declined: bool = False  # The owner wants no more.

    @property
    def state(self) -> Literal["open", "merged", "closed", ""]:
        if self.closed:
            return "merged" if self.closed.merged else "closed"
        return "open" if self.opened else ""


class Pulls(Struct):
    """The workspace's pull requests: those that are followed, and a count of those that ended."""

    followed: dict[str, None] = {}  # The missions whose request is open, or is to be.
    waiting: dict[str, None] = {}  # Those with feedback that no revision has taken up.
    troubles: dict[str, GitHubTroubleChanged] = {}  # By mission, or under "" for all.
    merged: int = 0
    closed: int = 0  # Without being merged,
    latest_closed: list[PullClosed] = []  # and the last few of those.

    @property
    def merged_share(self) -> float | None:
        return round(self.merged / ended, 4) if (ended := self.merged + self.closed) else None


def is_from_owner(feedback: Feedback) -> bool:
    return not feedback.key
