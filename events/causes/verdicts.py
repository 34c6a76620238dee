"""How a check went, in brief."""

from events.causes.base import Cause, Quote, Sentence
from events.causes.problems import Problem
from events.values import TestCounts
from toolkit.integrity.weakening import Weakening


class TestWeakened(Cause, frozen=True, tag="test_weakened"):
    weakening: Weakening


class TestsFailed(Cause, frozen=True, tag="tests_failed"):
    counts: TestCounts
    names: tuple[str, ...]  # The first few.


class ExitedWith(Cause, frozen=True, tag="exited_with"):
    exit_code: int | None


Finding = TestWeakened | TestsFailed | ExitedWith | Problem | Quote | Sentence


class CheckGreen(Cause, frozen=True, tag="check_green"):
    counts: TestCounts


class CheckRed(Cause, frozen=True, tag="check_red"):
    findings: tuple[Finding, ...]


Verdict = CheckGreen | CheckRed


class BaselineRan(Cause, frozen=True, tag="baseline_ran"):
    """It is neither red nor green, since nothing has been asked of it yet."""

    exit_code: int | None  # None after a timeout.
    counts: TestCounts
