"""The wording of feedback, and of what the owner hears about a pull request."""

from events.causes import pulls
from projections.issues import ISSUES
from projections.text.phrases.template import Phrases

WAITING = {"": "Pull requests and issues wait.", ISSUES: "Issues wait."}
PHRASES: Phrases = {
    pulls.Comment: "{author} wrote: {text:.200}",
    pulls.CiFailed: "the CI check {name} failed",
    pulls.BaseConflicts: "it conflicts with {base}",
    pulls.RevisionAsked: (
        "{mission} has been reopened {revisions:count=time}, and {url} has more feedback:"
        "{feedback:bullets}\nAllow up to {more} more? After a no, the request is left to you."
    ),
    pulls.PullReady: "{mission} is ready for review: {url}",
    pulls.GitHubAwaited: lambda cause: (
        WAITING.get(cause.mission, "The pull request of {mission} waits.") + " {trouble}"
    ),
}
