"""How a check went, as a cause that an ending or its evidence can hold."""

from events.causes.base import Quote
from events.causes.verdicts import (
    BaselineRan,
    CheckGreen,
    CheckRed,
    ExitedWith,
    Finding,
    TestsFailed,
    TestWeakened,
    Verdict,
)
from events.check_results import BaselineResult, CheckNotMade, JudgedResult
from projections.rules.judging import is_owners_alone


def verdict_of(check: JudgedResult | CheckNotMade) -> Verdict:
    if isinstance(check, CheckNotMade):
        return CheckRed((Quote(check.error),))
    if check.green:
        return CheckGreen(check.counts)
    findings: list[Finding] = [TestWeakened(change) for change in check.weakenings[:2]]
    findings += check.problems[:2]
    if check.counts.failed:
        findings.append(TestsFailed(check.counts, check.failing[:3]))
    return CheckRed(tuple(findings) or (ExitedWith(check.exit_code),))


def is_for_the_judge(check: JudgedResult) -> bool:
    """Whether its changes to the tests may turn out to be right, so that it shows no cheat."""
    return bool(check.weakenings) and not is_owners_alone(check)


def baseline_of(check: BaselineResult) -> BaselineRan:
    return BaselineRan(check.exit_code, check.counts)
