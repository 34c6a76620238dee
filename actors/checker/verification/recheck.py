"""Judging a tree again when the owner or a formatter changed it under the check."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from actors.checker.verification.check import Check
from actors.checker.verification.judging import FORMATTINGS_MAX, ReformattedError, judge
from actors.checker.verification.work import Work
from events.check_results import WorkResult
from toolkit.errors import SetupError

ATTEMPTS = FORMATTINGS_MAX + 1


def judge_settled(begin: Callable[[int], AbstractContextManager[Check]]) -> WorkResult:
    """A verdict on the tree that the owner is left with, not on one from before a `git stash`.

    Who changed a file cannot be seen. One that changes in two runs is taken for the check's own.
    """
    seen: set[str] = set()
    for attempt in range(ATTEMPTS):
        try:
            with begin(attempt) as check:
                result, work = judge(check), check.work
        except ReformattedError:
            continue
        at_stake = work.mission.kind == "run" and (result.green or result.flaky)
        if not at_stake or not (changed := _unexplained(work, result) - seen):
            return result
        seen.update(work.changes(result.tested, result.tree))
    raise SetupError(
        f"Files kept changing while the check ran, such as {min(changed)}, so there is no verdict "
        "on the tree as it is. Run the goal again when nothing else is editing them."
    )


def _unexplained(work: Work, result: WorkResult) -> set[str]:
    """What changed during the check, less new output and what the baseline's run changed too."""
    if result.tree == result.tested:
        return set()
    baseline, own = work.baseline, work.since(work.mission.checks.origin)
    usual = work.changes(baseline.tested, baseline.tree).keys() - own.keys()
    changes = work.changes(result.tested, result.tree)
    inputs = (path for path, how in changes.items() if how != "A" or path in own)
    return set(inputs) - usual
