"""The rule by which a change is kept or reverted.

Each mission is a yes or a no on three measures. With a uniform prior, the rate of a measure before
the change and its rate after are two beta distributions, and the chance that one is below the
other is exact however few the missions are.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import comb
from statistics import median

from projections.health import Result

BEFORE_MAX = 20
AFTER_MIN, AFTER_MAX = 3, 12
SURE = Fraction(95, 100)
COSTLY = 1.5  # Times the median before.


def chance_of_fall(before: Sequence[bool], after: Sequence[bool]) -> Fraction:
    """The chance that the rate is lower after. The sum is a hypergeometric tail."""
    old, new, hits = len(before) + 1, len(after) + 1, sum(before) + sum(after) + 1
    ways = sum(comb(old, k) * comb(new, hits - k) for k in range(sum(before) + 1))
    return Fraction(ways, comb(old + new, hits))


def verdict(key: str, before: Sequence[Result], after: Sequence[Result]) -> tuple[bool, str] | None:
    """Whether to keep the change and why, or None while it is too early to say."""
    before = before[-BEFORE_MAX:]
    if len(after) < AFTER_MIN:
        return None
    usual = median(result.cost_usd for result in before) if before else 0.0
    measures: dict[str, Callable[[Result], bool]] = {
        f"met {key or 'friction'}": lambda r: key in r.keys if key else bool(r.keys),
        "failed": lambda r: r.outcome != "passed",
        f"cost over {COSTLY} times the usual": lambda r: 0 < COSTLY * usual < r.cost_usd,
    }
    better, told = [], []
    for name, holds in measures.items():
        old, new = list(map(holds, before)), list(map(holds, after))
        chance, rise = chance_of_fall(old, new), sum(new) * len(old) - sum(old) * len(new)
        told.append(f"{sum(new)} of {len(new)} missions {name}, against {sum(old)} of {len(old)}")
        if rise > 0 and 1 - chance >= SURE:
            return False, f"{told[-1]} before."
        if rise < 0 and chance >= SURE and not name.startswith("cost"):
            better.append(told[-1])
    if better:
        return True, f"{better[0]} before."
    return (False, f"No clear gain: {told[0]} before.") if len(after) >= AFTER_MAX else None
