"""The wording of the events of GitHub issues."""

from events.base import Event
from events.causes.issues import Withdrawn
from events.issues import IssueDeclined, IssueDiscussed, IssuesLookedAt, IssueWithdrawn
from projections.text.descriptions.description import Description, watched
from projections.text.plurals import counted
from projections.text.wording import render


def about_issue(event: Event) -> Description | None:
    match event:
        case IssueDiscussed():
            comments = len({remark.id for remark in event.remarks})
            return Description(f"read {counted(comments, 'comment')} on its issue")
        case IssueWithdrawn():
            return Description(render(Withdrawn(event.why)))
        case IssueDeclined():  # For any other reason it is announced.
            is_routine = event.reason.obstacle == "no_access"
            return (watched if is_routine else Description)(render(event.reason))
        case IssuesLookedAt():
            return Description("looked at the issues")
    return None
