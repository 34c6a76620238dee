"""The rule by which a change is kept or reverted.

Each mission is a yes or a no on three measures. With a uniform prior, the rate of a measure before
the change and its rate after are two beta distributions, and the chance that one is below the
other is exact however few the missions are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import comb
from statistics import median

from projections.health import Result

BEFORE_MAX = 20
AFTER_MIN, AFTER_MAX = 3, 12
SURE, LIKELY = Fraction(95, 100), Fraction(75, 100)
COSTLY = 1.5  # Times the median before.


def chance_of_fall(before: Sequence[bool], after: Sequence[bool]) -> Fraction:
    """The chance that the rate is lower after. The sum is a hypergeometric tail."""
    old, new, hits = len(before) + 1, len(after) + 1, sum(before) + sum(after) + 1
    ways = sum(comb(old, k) * comb(new, hits - k) for k in range(sum(before) + 1))
    return Fraction(ways, comb(old + new, hits))


@dataclass(frozen=True)
class Measure:
    """A chance counts only if the missions themselves went that way, and not the prior alone."""

    rose: Fraction
    fell: Fraction
    told: str

    @classmethod
    def of(
        cls,
        name: str,
        holds: Callable[[Result], bool],
        before: Sequence[Result],
        after: Sequence[Result],
    ) -> "Measure":
        old, new = list(map(holds, before)), list(map(holds, after))
        chance, rise = chance_of_fall(old, new), sum(new) * len(old) - sum(old) * len(new)
        told = f"{sum(new)} of {len(new)} missions {name}, against {sum(old)} of {len(old)} before."
        return cls((1 - chance) * (rise > 0), chance * (rise < 0), told)


def verdict(key: str, before: Sequence[Result], after: Sequence[Result]) -> tuple[bool, str] | None:
    """Whether to keep the change and why, or None while it is too early to say."""
    before = before[-BEFORE_MAX:]
    if len(after) < AFTER_MIN:
        return None
    usual = median(result.cost_usd for result in before) if before else 0.0
    friction = Measure.of(
        f"met {key or 'friction'}", lambda r: key in r.keys if key else bool(r.keys), before, after
    )
    failure = Measure.of("failed", lambda r: r.outcome != "passed", before, after)
    expense = Measure.of(
        f"cost over {COSTLY} times the usual",
        lambda r: 0 < COSTLY * usual < r.cost_usd,
        before,
        after,
    )
    for measure in (failure, friction, expense):
        if measure.rose >= SURE:
            return False, measure.told
    # Less friction is no gain while it looks as if more missions fail.
    if (
        failure.rose < LIKELY
        and (gain := max(friction, failure, key=lambda m: m.fell)).fell >= SURE
    ):
        return True, gain.told
    if len(after) < AFTER_MAX:
        return None
    return False, f"No clear gain: {friction.told} {failure.told}"
