"""GitHub issues that missions come from."""

from msgspec import Struct

from events.base import Event, MissionEvent
from events.causes.issues import IssueNotTaken, Withdrawal


class IssueOrigin(Struct, frozen=True, omit_defaults=True):
    """The issue that a mission's goal is."""

    repository: str  # HOST/OWNER/NAME
    number: int
    url: str
    label: str = ""  # Empty if the owner named the issue.
    labelled: float = 0.0  # When that was put on, by GitHub's clock.

    @property
    def closing(self) -> str:
        return f"Closes #{self.number}"


class Remark(Struct, frozen=True):
    """A comment on an issue, or the part of one that quotes somebody else."""

    id: int
    author: str
    text: str
    trusted: bool  # The own words of someone with write access.


class IssueDiscussed(MissionEvent, frozen=True, tag="issue_discussed"):
    remarks: tuple[Remark, ...]  # Those that are new.


class IssueWithdrawn(MissionEvent, frozen=True, tag="issue_withdrawn"):
    """Before its mission began, which is cancelled in the same commit."""

    why: Withdrawal


class IssueDeclined(Event, frozen=True, tag="issue_declined"):
    """One putting on of the label takes nothing."""

    issue: IssueOrigin
    reason: IssueNotTaken


class IssuesLookedAt(Event, frozen=True, tag="issues_looked_at"):
    """Recorded only when a mission's start or a drain's end waits for it."""

    after: int  # The last event before the look began.
