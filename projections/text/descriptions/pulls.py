"""The wording of a pull request's events."""

from events.base import Event
from events.pulls import (
    FeedbackReceived,
    GitHubTroubleChanged,
    PullClosed,
    PullOpened,
    PullSkipped,
    PullsLookedAt,
    PullUpdated,
    RevisionStarted,
)
from projections.text.descriptions.description import Description, watched
from projections.text.formatting import one_line
from projections.text.plurals import counted
from projections.text.wording import render


def about_pull(event: Event) -> Description | None:
    match event:
        case PullOpened():
            return Description(f"pull request opened: {event.url}")
        case PullSkipped():
            return watched(skipping(event))
        case PullUpdated():
            return watched("pull request updated" + (" and answered" if event.answered else ""))
        case PullClosed():
            return watched(f"pull request {closing(event)}")
        case PullsLookedAt():
            return Description(f"looked at {counted(len(event.missions), 'pull request')}")
        case GitHubTroubleChanged():
            return Description(event.trouble or "GitHub answers again")
        case FeedbackReceived():
            listed = "".join(f"\n  {one_line(render(each), 240)}" for each in event.feedback)
            return watched(f"feedback:{listed}")
        case RevisionStarted():
            return watched("reopened for the feedback", "so it was reopened")
    return None


def skipping(event: PullSkipped) -> str:
    why = event.refusal or "the remote is not on GitHub"
    return f"no pull request, since {why}" + (f". Open one at {event.link}" if event.link else "")


def closing(event: PullClosed) -> str:
    words = ("merged" if event.merged else "closed") + (f" by {event.by}" if event.by else "")
    return f"{words}: {one_line(event.reason, 300)}" if event.reason else words
