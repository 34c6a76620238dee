"""How often the keep-or-revert rule keeps a change, by what the change really does.

Run with `python -m benchmarks.trials`. The missions are simulated, with a fixed seed.
"""

import random
import statistics
from typing import NamedTuple

from actors.supervisor.purpose.trials import BEFORE_MAX, REJECTED, UNDONE, verdict
from projections.health import Result

TRIALS = 2000
KEY = "friction"


class Rates(NamedTuple):
    """The shares of missions that meet the friction, pass and so on, and their usual tests."""

    friction: float
    passing: float = 0.8
    tests: float = 6.0
    defect: float = 0.2
    rejected: float = 0.1
    undone: float = 0.03


# Before the change, and after it.
CHANGES = {
    "removes a friction met by 60%": (Rates(0.6), Rates(0)),
    "removes a friction met by 30%": (Rates(0.3), Rates(0)),
    "halves a friction met by 60%": (Rates(0.6), Rates(0.3)),
    "does nothing, friction at 30%": (Rates(0.3), Rates(0.3)),
    "does nothing, friction at 60%": (Rates(0.6), Rates(0.6)),
    "halves the pass rate, and no more": (Rates(0.3), Rates(0.3, passing=0.4)),
    "halves the pass rate, removes the 60%": (Rates(0.6), Rates(0, passing=0.4)),
    "halves the tests, removes the 60%": (Rates(0.6), Rates(0, tests=3)),
    "triples the findings, removes the 60%": (Rates(0.6), Rates(0, defect=0.6, rejected=0.3)),
    "has half undone, removes the 60%": (Rates(0.6), Rates(0, undone=0.5)),
}


def mission(dice: random.Random, rates: Rates) -> Result:
    passed = dice.random() < rates.passing
    shares = {KEY: rates.friction, REJECTED: rates.rejected, UNDONE[0]: rates.undone * passed}
    return Result(
        0,
        "",
        "passed" if passed else "exhausted",
        1,
        dice.lognormvariate(0, 0.5),
        tuple(key for key, share in shares.items() if dice.random() < share),
        tests_added=round(rates.tests * dice.lognormvariate(0, 0.5)) if passed else None,
        defect_found=dice.random() < rates.defect,
    )


def trial(dice: random.Random, old: Rates, new: Rates) -> tuple[bool, int]:
    """It starts right after a third friction, as a real one does, which flatters any change."""
    before = [mission(dice, old) for _ in range(dice.randrange(BEFORE_MAX))]
    seen = len(before)
    while sum(KEY in result.keys for result in before[seen:]) < 3:
        before.append(mission(dice, old))
    after: list[Result] = []
    while not (found := verdict(KEY, before, after)):
        after.append(mission(dice, new))
    return found[0], len(after)


def main() -> None:
    print(f"{'The change':<40}{'kept':>6}{'missions':>10}")
    for name, rates in CHANGES.items():
        dice = random.Random(1)
        kept, lengths = zip(*(trial(dice, *rates) for _ in range(TRIALS)), strict=True)
        print(f"{name:<40}{statistics.mean(kept):>6.0%}{statistics.mean(lengths):>10.1f}")


if __name__ == "__main__":
    main()
