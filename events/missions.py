"""The supervisor's decisions about a mission's course."""

from typing import Literal

from events.base import MissionEvent
from events.causes.endings import EndReason
from events.causes.evidence import Evidence
from events.causes.gaps import Gap
from events.causes.rulings import NoVerdictCause
from events.causes.waits import Delay
from toolkit.integrity.weakening import Weakening

Outcome = Literal[
    "passed", "exhausted", "stagnated", "over_budget", "blocked", "cancelled", "failed"
]
WaitKind = Literal["overload", "limit", "reserve", "daily_cap", "paused", "owner"]


class LeaseGranted(MissionEvent, frozen=True, tag="lease_granted"):
    host: str
    epoch: int
    slot: int = 0  # Unique among running missions, for ports and database names.


class PlanAccepted(MissionEvent, frozen=True, tag="plan_accepted"):
    pass


class WaitStarted(MissionEvent, frozen=True, tag="wait_started"):
    kind: WaitKind
    reason: Delay
    until: float | None = None


class TestChangeRuled(MissionEvent, frozen=True, tag="test_change_ruled"):
    """The judge's ruling on changed tests."""

    approved: bool
    weakenings: tuple[Weakening, ...]
    reason: str
    criterion: str = ""


class OldFailuresRuled(MissionEvent, frozen=True, tag="old_failures_ruled"):
    """The judge's ruling on whether tests that failed before the mission are outside its goal."""

    tests: tuple[str, ...]
    outside: bool | None  # None: it gave no verdict.
    reason: str = ""
    tolerated: bool = False  # The owner has said before that they may stay red.


class SpecVerified(MissionEvent, frozen=True, tag="spec_verified"):
    approved: bool
    criterion: str
    reason: str


class VerdictMissing(MissionEvent, frozen=True, tag="verdict_missing"):
    """The judge has settled nothing about the goal, or these changes, and is not asked again."""

    why: NoVerdictCause
    detail: str = ""  # The judge's reason, or the error that ended its turn.
    on_goal: bool = False
    weakenings: tuple[Weakening, ...] = ()


class MissionEnded(MissionEvent, frozen=True, tag="mission_ended"):
    """A mission has stopped. Only "passed" and "cancelled" are final. The others can be resumed."""

    outcome: Outcome
    reason: EndReason
    evidence: tuple[Evidence, ...] = ()
    gaps: tuple[Gap, ...] = ()
    setup: bool = False  # The set-up was at fault, not the work.


class MissionReopened(MissionEvent, frozen=True, tag="mission_reopened"):
    """What blocked it has been answered."""
