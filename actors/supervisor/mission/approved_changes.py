"""The approved changes to the tests, as the evidence that a pass begins with."""

from collections.abc import Iterable, Iterator

from events.causes.evidence import (
    ApprovedChange,
    BehaviourChanged,
    TestChangeApproved,
    TestRewritten,
)
from projections.mission_checks import Approval
from projections.rules.judging import NEED_OWNERS_WORDS
from toolkit.integrity.weakening import Weakening

LISTED = 10  # Of each kind that the judge approved. One commit can hold a thousand.
WORDS_CHARS = 400


def approved_changes(
    approvals: Iterable[Approval], excused: Iterable[Weakening]
) -> Iterator[ApprovedChange]:
    known = {approval.weakening: approval for approval in approvals}
    found = [known.get(change) or Approval(change, "flag") for change in excused]
    changed = [each for each in found if each.fact in NEED_OWNERS_WORDS]
    rewritten = [each for each in found if each.fact == "old_passes"]
    for each, more in _listed(changed):
        criterion = " ".join(each.criterion.split()).removesuffix(".")[:WORDS_CHARS]
        yield BehaviourChanged(each.weakening, criterion, each.reason[:WORDS_CHARS], more)
    for each, more in _listed(rewritten):
        yield TestRewritten(each.weakening, each.reason[:WORDS_CHARS], more)
    others = (each for each in found if each.fact in (None, "own"))
    yield from (TestChangeApproved(each.weakening, each.by) for each in others)


def _listed(approvals: list[Approval]) -> Iterator[tuple[Approval, int]]:
    """The first few. With the last of them goes the number of those left out."""
    for place, approval in enumerate(approvals[:LISTED], 1):
        yield approval, len(approvals) - LISTED if place == LISTED else 0
