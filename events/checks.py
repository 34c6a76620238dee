"""Events of a check and of a landing."""

from typing import Literal

from events.base import Event, StepEvent
from events.causes.base import Sentence
from events.causes.obstacles import Obstacle
from events.check_results import CheckResult, Fault
from events.values import Lag
from toolkit.shell.joining import both_must_pass

# "hindsight" runs the tests that a second opinion led to on the code from before it.
CheckKind = Literal["baseline", "plan", "quick", "full", "hindsight"]


class CheckRequested(StepEvent, frozen=True, tag="check_requested"):
    kind: CheckKind
    command: str
    timeout: float
    added: str = ""  # A planner's command, which must pass too.

    @property
    def line(self) -> str:
        """Both commands as one, to show or to search. They are run apart."""
        return both_must_pass(self.command, self.added)


class CheckFinished(StepEvent, frozen=True, tag="check_finished"):
    kind: CheckKind
    result: CheckResult


class LandingRequested(StepEvent, frozen=True, tag="landing_requested"):
    tree: str


class LandingFinished(StepEvent, frozen=True, tag="landing_finished"):
    """The result of a landing.

    After "merged" the branch had moved: `checkpoint` holds the merge, still to be checked.
    """

    result: Literal["landed", "merged", "obstructed", "withdrawn"]
    branch: str = ""
    commit: str = ""  # The landed commit, or the one that was merged in.
    base: str = ""  # What the merge's tests are compared with.
    conflicts: tuple[str, ...] = ()
    detail: Obstacle | Sentence | None = None  # Of an "obstructed" one.
    checkpoint: str = ""
    fault: Fault = ""  # Of an "obstructed" one.
    lag: Lag | None = None  # The work was checked without those commits.


class LagChanged(Event, frozen=True, tag="lag_changed"):
    """A land branch has fallen behind its base, or with no `lag` has caught up."""

    branch: str
    lag: Lag | None = None
