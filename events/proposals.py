"""What the planner's sessions answer. Each is a proposal: the supervisor decides what follows."""

from typing import Literal

from msgspec import Struct


class Proposal(Struct, frozen=True):
    """A mission."""

    title: str
    description: str
    criteria: tuple[str, ...]
    check: str  # Runs after the owner's check. May be empty.
    after: tuple[int, ...]  # The earlier missions of this answer that it needs, from 1.
    waits_for: tuple[str, ...] = ()  # The ids of open missions that it needs.
    too_large: bool = False  # For one sitting, so it is to be split before it starts.


class Refill(Struct, frozen=True):
    """The next missions."""

    missions: tuple[Proposal, ...]
    reason: str
    strategy: str = ""  # A new one, if the one in force is out of date.


class InitialPlan(Struct, frozen=True):
    """What the owner's words come to."""

    purpose: str
    strategy: str
    claude_md: str
    missions: tuple[Proposal, ...]


class Retrospective(Struct, frozen=True):
    """A review of the latest missions."""

    assessment: str
    drift: str
    missions: tuple[Proposal, ...]  # One, which brings the work back to the purpose.
    findings: tuple[str, ...]
    lessons: tuple[str, ...]
    strategy: str = ""  # A new one, if the one in force is out of date.


class Part(Struct, frozen=True):
    """One sitting's share of a larger mission."""

    title: str
    description: str
    criteria: tuple[str, ...]


class Split(Struct, frozen=True):
    """A mission that is too large for one sitting, and its parts in order."""

    mission: str
    reason: str
    parts: tuple[Part, ...]


class Sizing(Struct, frozen=True):
    """Which of some missions are too large."""

    splits: tuple[Split, ...]


class Change(Struct, frozen=True):
    """One change to how the fleet works."""

    kind: Literal["strategy", "claude_md", "prompt", "setting", "policy", "code", "none"]
    name: str
    text: str
    reason: str


class ChangeRuling(Struct, frozen=True):
    """Whether a change to how the fleet works keeps the standard."""

    approved: bool
    criterion: str  # The words that lower it.
    reason: str


class Reading(Struct, frozen=True):
    kind: Literal["mission", "question", "unclear"]
    reply: str
