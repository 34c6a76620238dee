"""Events of a check and of a landing."""

from typing import Literal

from msgspec import Struct

from events.base import Event, StepEvent
from events.causes.base import Sentence
from events.causes.obstacles import Obstacle
from events.check_results import CheckResult, Fault, JudgedResult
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


class SelectedTestsPassed(StepEvent, frozen=True, tag="selected_tests_passed"):
    """A full check gives up its step, so that the work can be read while the whole suite runs.

    It is no verdict. That answers the next request for a check.
    """

    found: JudgedResult  # So far. It is never green.


class LandingRequested(StepEvent, frozen=True, tag="landing_requested"):
    tree: str
    # Nothing is delivered: the work is brought up to date with its delivered branch and its base.
    catch_up: bool = False
    # The missions that land together, in order. Each has a request of its own, in one append.
    batch: tuple[str, ...] = ()
    timeout: float = 0.0  # Of its check on the batch's tip.


class DeliveredBranch(Struct, frozen=True, omit_defaults=True):
    """A mission's own branch, as a delivery left it."""

    branch: str
    commit: str
    base: str  # As the owner would name it: "origin/main".
    base_commit: str  # The latest commit of the base that the branch holds.
    base_branch: str = ""  # The base's name on its remote: "main". Empty for a local one.
    base_url: str = ""  # Of that remote. No address here holds a login.
    remote: str = ""  # That a `pr` mission pushes to, which may be a fork of the base's.
    url: str = ""
    pushed: bool = False  # False for `branch`, and after the owner's no.
    link: str = ""  # Where a person can open the request, if that is known.
    title: str = ""  # The subject of the mission's first commit.


class LandingFinished(StepEvent, frozen=True, tag="landing_finished"):
    """The result of a landing.

    After "merged" the branch had moved: `checkpoint` holds the merge, still to be checked.
    Of a batch: "red" if a check failed on its tip, and "left_out" for a member that must go alone.
    """

    result: Literal["landed", "merged", "obstructed", "withdrawn", "red", "left_out"]
    branch: str = ""
    commit: str = ""  # The landed commit, or the one that was merged in.
    base: str = ""  # What the merge's tests are compared with.
    conflicts: tuple[str, ...] = ()
    detail: Obstacle | Sentence | None = None  # Of an "obstructed" or a "red" one.
    checkpoint: str = ""
    fault: Fault = ""  # Of an "obstructed" one.
    lag: Lag | None = None  # The work was checked without those commits.
    delivered: DeliveredBranch | None = None  # Unless the mission lands on a shared branch.
    unsigned: bool = False  # Git is set to sign, and the owner has waived that.
    # What its own change is measured from: after a merge if not `commit`, and after a batch.
    origin: str = ""
    tip: str = ""  # Of the batch that it landed in. That commit was checked.


class LagChanged(Event, frozen=True, tag="lag_changed"):
    """A land branch has fallen behind its base, or with no `lag` has caught up."""

    branch: str
    lag: Lag | None = None
