"""The rule by which a change is kept or reverted.

Each mission is a yes or a no on three measures. With a uniform prior, the rate of a measure before
the change and its rate after are two beta distributions, and the chance that one is below the
other is exact however few the missions are.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import comb
from statistics import median
from typing import NamedTuple

from events.causes.planning import (
    CostMore,
    DidNotPass,
    Measure,
    MetFriction,
    NoClearGain,
    RatesCompared,
    TrialReason,
)
from projections.health import Result

BEFORE_MAX = 20
AFTER_MIN, AFTER_MAX = 3, 12
SURE, LIKELY = Fraction(95, 100), Fraction(75, 100)
COSTLY = 1.5  # Times the median before.


class Verdict(NamedTuple):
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


def verdict(key: str, before: Sequence[Result], after: Sequence[Result]) -> Verdict | None:
    """Whether to keep a change.

    None while it is too early to say. With no `key`, any friction counts.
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
    for measure in (failure, friction, cost):
        if measure.rose >= SURE:
            return Verdict(keep=False, reason=measure.rates)
    gain = max(friction, failure, key=lambda measure: measure.fell)
    # Less friction is no gain while it looks as if more missions fail.
    if gain.fell >= SURE and failure.rose < LIKELY:
        return Verdict(keep=True, reason=gain.rates)
    if len(after) < AFTER_MAX:
        return None
    return Verdict(keep=False, reason=NoClearGain(friction.rates, failure.rates))


def _shift(measure: Measure, old: Sequence[bool], new: Sequence[bool]) -> Shift:
    """How one measure moved between the missions before a change and those after it.

    A chance counts only if the missions themselves went that way, and not the prior alone.
    """
    fall, none = chance_of_fall(old, new), Fraction(0)
    rise = sum(new) * len(old) - sum(old) * len(new)  # Of the rate, scaled to whole numbers.
    rates = RatesCompared(measure, sum(new), len(new), sum(old), len(old))
    return Shift(1 - fall if rise > 0 else none, fall if rise < 0 else none, rates)
