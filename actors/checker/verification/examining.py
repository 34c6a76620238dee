"""Comparing a check's runs and trees with those from before the work."""

from collections.abc import Collection, Sequence

from actors.checker.verification import verdict
from actors.checker.verification.check import Check
from actors.checker.verification.findings import Findings
from actors.checker.verification.problems import problems_in
from actors.checker.verification.shell import Run
from actors.checker.verification.verdict import Expectations
from actors.checker.verification.weakenings import as_excused, weakenings_in

CHANGES_MAX = 3000  # One ruling covers them. Any beyond come up in the next check.


def examine(
    check: Check,
    expected: Expectations,
    runs: Sequence[Run],
    left: str,
    flaky_alone: Collection[str],
    *,
    whole: bool = True,
) -> Findings:
    """The findings. Unless the runs are `whole`, no test is missed for not having run."""
    work, request, before = check.work, check.request, check.work.mission.checks.judged
    run = verdict.telling_run(runs, expected)
    accepted = whole and expected.accepts(run)
    flaky = {*(verdict.flaky(runs) if whole else ()), *flaky_alone}
    if before and not work.since(before.tree):  # What flaked on this very tree still counts.
        flaky.update(before.flaky)
    problems = problems_in(work, request, run, expected, flaky, whole=whole)
    changes = weakenings_in(work, request, run, left, accepted=accepted, whole=whole)
    excuses = {change: as_excused(work, change) for change in changes}
    return Findings(
        tuple(runs) if whole else (),
        run,
        ended_well=accepted or request.kind == "plan",  # A plan's tests are meant to fail.
        flaky=frozenset(flaky),
        problems=tuple(problems),
        weakenings=tuple(change for change in changes if not excuses[change])[:CHANGES_MAX],
        excused=tuple(filter(None, excuses.values()))[:CHANGES_MAX],
    )
