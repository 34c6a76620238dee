"""Saying that the selected tests have passed, where the whole check is slow and likely to pass."""

from contextlib import closing
from itertools import islice

from actors.checker.verification.check import Check, counts_of
from actors.checker.verification.findings import Findings
from actors.checker.verification.selected import SelectedTests
from actors.checker.verification.signs import is_suspect
from actors.checker.verification.verdict import Expectations
from actors.checker.verification.work import PATHS_MAX, Work
from actors.runtime.git.trees import open_root
from events.check_results import JudgedResult
from toolkit.git.hooks import Hooks

WORTH_SECONDS = 10.0  # A quicker suite saves too little to risk a model's turn for.


def offer_preview(
    check: Check, expected: Expectations, selected: SelectedTests, so_far: Findings
) -> None:
    """Not if the judge must be told of a sign, or a hook may yet rewrite the work."""
    work = check.work
    is_worth = selected.runs and not selected.flaky and selected.suite_seconds >= WORTH_SECONDS
    if not (check.preview and is_worth) or _has_hook(work) or is_suspect(check):
        return
    check.checkpoint.result()  # So that git keeps the tree.
    found = JudgedResult(
        tested=work.tested,
        tree=work.tested,
        runs=0,
        counts=counts_of(so_far.run.results),
        excused=so_far.excused,
        added_tests=tuple(expected.added[:PATHS_MAX]),
        changes=dict(islice(work.since(work.mission.checks.origin).items(), PATHS_MAX)),
    )
    check.preview(found)


def _has_hook(work: Work) -> bool:
    with closing(open_root(work.site)) as main:
        return "pre-commit" in Hooks.of(main, work.mission.delivery.onto).names()
