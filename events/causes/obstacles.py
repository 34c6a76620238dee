"""Obstacles: why checked work could not land."""

from events.causes.base import Cause, Quote
from events.causes.delivery import CommitBlocked, PushHeld, PushRefused


class BranchBlocked(Cause, frozen=True, tag="branch_blocked"):
    """It is checked out somewhere, with changes that the landing would overwrite."""

    branch: str
    detail: str


Obstacle = BranchBlocked | CommitBlocked | PushHeld | PushRefused | Quote  # A quote holds an error.
