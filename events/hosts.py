"""Events between the checkers of different hosts."""

from events.base import StepEvent


class MissionSent(StepEvent, frozen=True, tag="mission_sent"):
    """The home host has pushed what another host needs for its first check of a mission."""

    onto: str = ""  # The commit that the worktree starts from.
    error: str = ""  # It could not be sent.
