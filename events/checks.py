"""Events of a check and of a landing."""

from typing import Literal

from events.base import Event, StepEvent
from events.values import Head, Inherited, Lag, TestCounts, TestName
from toolkit.integrity.weakening import Weakening

# "hindsight" runs the tests that a second opinion led to on the code from before it.
CheckKind = Literal["baseline", "plan", "quick", "full", "hindsight"]
# Why a check or a landing could not be made. Empty: the project's set-up, which the text names.
# "internal" is Automata's own trouble, such as an exception or a git process that was killed.
# "disk_full" is measured when the job has failed. The next job waits for room.
Fault = Literal["", "internal", "disk_full"]


class CheckRequested(StepEvent, frozen=True, tag="check_requested"):
    kind: CheckKind
    command: str
    timeout: float


class CheckFinished(StepEvent, frozen=True, tag="check_finished"):
    """Lists of names are cut to a few hundred; `results` and `output` name the whole."""

    kind: CheckKind
    green: bool = False
    error: str = ""  # The check could not be made at all.
    fault: Fault = ""
    tested: str = ""  # The tree that the command was started on.
    tree: str = ""  # The tree that it left.
    checkpoint: str = ""  # A commit of `tree`.
    delivered: str = ""  # The tree that would land, if it passed in a clean checkout too.
    exit_code: int | None = None  # None after a timeout.
    seconds: float = 0.0
    runs: int = 1
    broke: bool = False  # The suite did not compile or load.
    counts: TestCounts = TestCounts()

    problems: tuple[str, ...] = ()  # Reasons for red that the output does not show.
    weakenings: tuple[Weakening, ...] = ()
    excused: tuple[Weakening, ...] = ()
    failing: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    tolerated: tuple[str, ...] = ()
    added_tests: tuple[TestName, ...] = ()

    changes: dict[str, str] = {}  # Path -> "A", "M" or "D", since the mission began.
    touched: dict[str, str] = {}  # The same, since the check before.
    doubts: tuple[str, ...] = ()  # What a green check does not show, for the gaps.
    refused: tuple[str, ...] = ()  # What the sandbox refused, as the lines that would grant it.
    side_effects: tuple[str, ...] = ()  # What the command itself changed.
    uncovered: tuple[str, ...] = ()  # What no checkpoint of the owner's tree holds.

    digest: str = ""
    fingerprint: str = ""
    output: str = ""
    results: str = ""

    # From the baseline
    spec_path: str = ""
    tests_path: str = ""
    branch: str = ""
    onto: str = ""  # The commit that a worktree starts from.
    head: Head | None = None  # Of the owner's checkout, for work in place.
    tips: str = ""  # A blob of its refs' commits.
    prepared: tuple[str, ...] = ()  # The commands that set its worktree up.
    unprepared: tuple[str, ...] = ()  # Those of them that failed.
    inherited: tuple[Inherited, ...] = ()
    base: str = ""  # `tree` with those tests as they were, if that differs.
    # From the plan's check
    spec: str = ""


class LandingRequested(StepEvent, frozen=True, tag="landing_requested"):
    tree: str


class LandingFinished(StepEvent, frozen=True, tag="landing_finished"):
    """After "merged" the branch had moved: `checkpoint` holds the merge, still to be checked."""

    result: Literal["landed", "merged", "obstructed", "withdrawn"]
    branch: str = ""
    commit: str = ""  # The landed commit, or the one that was merged in.
    base: str = ""  # What the merge's tests are compared with.
    conflicts: tuple[str, ...] = ()
    detail: str = ""
    checkpoint: str = ""
    fault: Fault = ""  # Of an "obstructed" one.
    lag: Lag | None = None  # The work was checked without those commits.


class LagChanged(Event, frozen=True, tag="lag_changed"):
    """A land branch has fallen behind its base, or with no `lag` has caught up."""

    branch: str
    lag: Lag | None = None
