"""A delivered mission's pull request, from its opening to its end."""

from events.base import Event, MissionEvent
from events.causes.pulls import Feedback


class PullOpened(MissionEvent, frozen=True, tag="pull_opened"):
    number: int
    url: str
    ending: int  # The pass that its body describes.


class PullSkipped(MissionEvent, frozen=True, tag="pull_skipped"):
    """The branch is pushed, and its request is left to a person."""

    link: str = ""
    refusal: str = ""  # GitHub's, which no further try would change. Empty on another forge.


class PullUpdated(MissionEvent, frozen=True, tag="pull_updated"):
    """Its body describes a later pass, and the feedback that led to that has been answered."""

    ending: int
    answered: tuple[str, ...] = ()  # By key.


class PullClosed(MissionEvent, frozen=True, tag="pull_closed"):
    merged: bool
    by: str = ""
    reason: str = ""  # The last words there of people with write access.


class PullsLookedAt(Event, frozen=True, tag="pulls_looked_at"):
    """Recorded only for `start --drain`, which waits for one look at each."""

    missions: tuple[str, ...]


class GitHubTroubleChanged(Event, frozen=True, tag="github_trouble_changed"):
    trouble: str  # Empty once it is over.
    mission: str = ""  # Empty if it holds up every request.
    needs_owner: bool = False  # It is no outage or rate limit, which would pass by itself.


class FeedbackReceived(MissionEvent, frozen=True, tag="feedback_received"):
    feedback: tuple[Feedback, ...]


class RevisionStarted(MissionEvent, frozen=True, tag="revision_started"):
    """A mission that had passed is open again, for all the feedback that was waiting."""
