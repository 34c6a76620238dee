"""The rule by which a change is kept or reverted.

Each mission is a yes or a no on each measure. With a uniform prior, the rate of a measure before
the change and its rate after are two beta distributions, and the chance that one is below the
other is exact however few the missions are.

Friction and failure both fall when less is asked. So other measures, which can only count against a
change, show whether the work has got weaker.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import comb
from statistics import median
from typing import NamedTuple

from events.causes.planning import (
    AddedFewerTests,
    CostMore,
    DefectFound,
    DidNotPass,
    JudgeRejected,
    Measure,
    MetFriction,
    NoClearGain,
    NothingFound,
    RatesCompared,
    TrialReason,
    WorkUndone,
)
from projections.health import Result

BEFORE_MAX = 20
AFTER_MIN, AFTER_MAX = 3, 12
SURE, LIKELY = Fraction(95, 100), Fraction(75, 100)
COSTLY = 1.5  # Times the median before.
REJECTED, UNDONE = "rejection:verifier", ("owner:reverted", "owner:closed")
# What finds faults. After a change to one of these, fewer findings mean that it sees less.
WATCHERS = (
    *(f"prompt {name}" for name in ("review", "lenses", "directions", "verify", "arbitrate")),
    "setting review_timeout",
)


class TrialVerdict(NamedTuple):
    keep: bool
    reason: TrialReason


class Shift(NamedTuple):
    """How one measure moved: the chance that its rate rose, and that it fell."""

    rose: Fraction
    fell: Fraction
    rates: RatesCompared


def chance_of_fall(before: Sequence[bool], after: Sequence[bool]) -> Fraction:
    """The chance that the rate is lower after. The sum is a hypergeometric tail."""
    old, new, hits = len(before) + 1, len(after) + 1, sum(before) + sum(after) + 1
    ways = sum(comb(old, k) * comb(new, hits - k) for k in range(sum(before) + 1))
    return Fraction(ways, comb(old + new, hits))


def verdict(
    key: str, before: Sequence[Result], after: Sequence[Result], *, watchful: bool = False
) -> TrialVerdict | None:
    """Whether to keep a change.

    None while it is too early to say. With no `key`, any friction counts. `watchful` is for a
    change to one of the `WATCHERS`.
    """
    if len(after) < AFTER_MIN:
        return None
    before = before[-BEFORE_MAX:]
    usual = median(result.cost_usd for result in before) if before else 0.0

    def shift(measure: Measure, holds: Callable[[Result], bool]) -> Shift:
        return _shift(measure, list(map(holds, before)), list(map(holds, after)))

    friction = shift(MetFriction(key), lambda r: key in r.keys if key else bool(r.keys))
    failure = shift(DidNotPass(), lambda r: r.outcome != "passed")
    cost = shift(CostMore(COSTLY), lambda r: 0 < COSTLY * usual < r.cost_usd)
    weaker = [fewer := _fewer_tests(before, after), shift(WorkUndone(), _was_undone)]
    if watchful:
        weaker.append(shift(NothingFound(), lambda r: not (r.defect_found or REJECTED in r.keys)))
    else:
        weaker.append(shift(JudgeRejected(), lambda r: REJECTED in r.keys))
        weaker.append(shift(DefectFound(), lambda r: r.defect_found))
    for measure in (failure, friction, cost, *weaker):
        is_lone = measure is fewer and measure.rates.after == 1  # It may have written a README.
        if measure.rose >= SURE and not is_lone:
            return TrialVerdict(keep=False, reason=measure.rates)
    gain = max(friction, failure, key=lambda measure: measure.fell)
    # Less friction is no gain while it looks as if more missions fail, or the work is weaker.
    doubt = max(failure, *weaker, key=lambda measure: measure.rose)
    if gain.fell >= SURE and doubt.rose < LIKELY:
        return TrialVerdict(keep=True, reason=gain.rates)
    if len(after) < AFTER_MAX:
        return None
    if gain.fell >= SURE:
        return TrialVerdict(keep=False, reason=doubt.rates)
    return TrialVerdict(keep=False, reason=NoClearGain(friction.rates, failure.rates))


def second_verdict(before: Sequence[Result], after: Sequence[Result]) -> TrialVerdict | None:
    """Against a change that was kept, or else None. The owner may undo work days after a trial."""
    old, new = map(_was_undone, before[-BEFORE_MAX:]), map(_was_undone, after[:AFTER_MAX])
    undone = _shift(WorkUndone(), list(old), list(new))
    return TrialVerdict(keep=False, reason=undone.rates) if undone.rose >= SURE else None


def _was_undone(result: Result) -> bool:
    return any(key in result.keys for key in UNDONE)


def _fewer_tests(before: Sequence[Result], after: Sequence[Result]) -> Shift:
    old, new = (
        [r.tests_added for r in side if r.tests_added is not None] for side in (before, after)
    )
    usual = median(old) if old else 0
    return _shift(AddedFewerTests(usual), [n < usual for n in old], [n < usual for n in new])


def _shift(measure: Measure, old: Sequence[bool], new: Sequence[bool]) -> Shift:
    """How one measure moved between the missions before a change and those after it.

    A chance counts only if the missions themselves went that way, and not the prior alone.
    """
    fall, none = chance_of_fall(old, new), Fraction(0)
    rise = sum(new) * len(old) - sum(old) * len(new)  # Of the rate, scaled to whole numbers.
    rates = RatesCompared(measure, sum(new), len(new), sum(old), len(old))
    return Shift(1 - fall if rise > 0 else none, fall if rise < 0 else none, rates)
