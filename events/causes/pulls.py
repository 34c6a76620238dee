"""What reopens a delivered mission, and what the owner hears about its pull request.

A `key` tells one piece of feedback from all others, so that none is acted on twice.
"""

from events.causes.base import Cause


class Comment(Cause, frozen=True, tag="comment"):
    """From someone with write access. With no key, the owner gave it to Automata itself."""

    key: str
    author: str
    text: str
    place: str = ""  # The file and line that it is about.
    thread: int = 0  # The first comment of its thread on the diff.
    context: str = ""  # The diff there, and what anybody said before in that thread.


class CiFailed(Cause, frozen=True, tag="ci_failed"):
    key: str
    name: str
    commit: str
    log: str = ""  # The part that tells of the failure.


class BaseConflicts(Cause, frozen=True, tag="base_conflicts"):
    key: str
    base: str


Feedback = Comment | CiFailed | BaseConflicts


class RevisionAsked(Cause, frozen=True, tag="revision_asked"):
    mission: str
    url: str
    revisions: int
    feedback: tuple[Feedback, ...]
    more: int  # That a yes allows.


class PullReady(Cause, frozen=True, tag="pull_ready"):
    mission: str
    url: str


class GitHubAwaited(Cause, frozen=True, tag="github_awaited"):
    trouble: str
    mission: str = ""
