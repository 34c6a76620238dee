"""Values that events carry."""

from typing import Literal

from msgspec import Struct

from toolkit.integrity.weakening import Weakening


class TestName(Struct, frozen=True):
    """A test as its source declares it."""

    path: str
    name: str


class TestCounts(Struct, frozen=True, omit_defaults=True):
    runner: str | None = None  # None: the output could not be read, so only the exit code counts.
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    cached: bool = False

    def __str__(self) -> str:
        return f"{self.passed} passed, {self.failed} failed, {self.skipped} skipped"


class Head(Struct, frozen=True):
    """Where a checkout is."""

    commit: str = ""
    branch: str = ""  # Empty if it is detached.

    def __str__(self) -> str:
        return self.branch or self.commit[:12] or "a branch with no commit"


class Lag(Struct, frozen=True):
    """A land branch lacks commits of its base, the owner's branch that it follows."""

    branch: str
    base: str
    conflicts: tuple[str, ...] = ()  # With none, a checkout of the land branch is in the way.

    def __str__(self) -> str:
        lacks = f"the base is stale: {self.branch} lacks the latest commits of {self.base}"
        if not self.conflicts:
            return f"{lacks}. Finish or commit what is under way where it is checked out"
        return (
            f"{lacks}, which conflict with landed work in {', '.join(self.conflicts)}. "
            f"Run `git merge {self.branch}` on {self.base} and settle that"
        )


class Inherited(Struct, frozen=True):
    """A weakening that an earlier mission left in the owner's tree without passing."""

    mission: str
    weakening: Weakening
    committed: bool = False  # By the owner, since. Then it is the owner's, and only reported.

    def __str__(self) -> str:
        return f"{self.mission} did not pass, and left a test weakened: {self.weakening}"


class Report(Struct, frozen=True, omit_defaults=True):
    """What a worker says at the end of a turn. It is a claim, and never passes a mission."""

    status: Literal["done", "no_test", "blocked", "question", "test_change", "environment"] = "done"
    summary: str = ""
    detail: str = ""
    caveats: tuple[str, ...] = ()  # What it could not verify, or whoever takes the work must know.
    withdrawn: tuple[int, ...] = ()  # Of its earlier caveats, counted from 1.
    commit_message: str = ""  # For when the project's hook refuses Automata's.


class Judgement(Struct, frozen=True):
    """The answer of a verifier or an arbiter."""

    approved: bool
    criterion: str
    reason: str


class JudgeAnswer(Judgement, frozen=True):
    """The judge's answer on green work and its changed tests."""

    unsure: bool = False
    tests_are_fine: bool = False


class Direction(Struct, frozen=True):
    """A reviewer's pointer at something that the worker did not look at."""

    lens: str
    fact: str
    direction: str


class Opinion(Struct, frozen=True):
    """The answer of a reviewer."""

    directions: tuple[Direction, ...]


class Window(Struct, frozen=True):
    """One of a subscription's usage windows."""

    utilization: float
    resets_at: float
