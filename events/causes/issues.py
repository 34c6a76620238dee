"""Why a labelled issue gives no mission, or no longer does."""

from typing import Literal

from events.causes.base import Cause

Obstacle = Literal["no_access", "template", "labeller_unknown", "text_unknown", "in_request"]
Withdrawal = Literal["closed", "unlabelled", "gone"]


class Withdrawn(Cause, frozen=True, tag="withdrawn"):
    why: Withdrawal


class IssueNotTaken(Cause, frozen=True, tag="issue_not_taken"):
    number: int
    url: str
    obstacle: Obstacle
    detail: str = ""  # Who put the label on, or the request's address.
