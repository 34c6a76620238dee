"""How often the keep-or-revert rule keeps a change, by what the change really does.

Run with `python -m benchmarks.trials`. The missions are simulated, with a fixed seed.
"""

import random
import statistics

from actors.supervisor.purpose.trials import BEFORE_MAX, verdict
from projections.health import Result

TRIALS = 2000
KEY = "friction"
PASS_RATE = 0.8
# The share of missions that meet the friction before and after, and the pass rate after.
CHANGES = {
    "removes a friction met by 60%": (0.6, 0.0, PASS_RATE),
    "removes a friction met by 30%": (0.3, 0.0, PASS_RATE),
    "halves a friction met by 60%": (0.6, 0.3, PASS_RATE),
    "does nothing, friction at 30%": (0.3, 0.3, PASS_RATE),
    "does nothing, friction at 60%": (0.6, 0.6, PASS_RATE),
    "halves the pass rate, and no more": (0.3, 0.3, PASS_RATE / 2),
    "halves the pass rate, removes the 60%": (0.6, 0.0, PASS_RATE / 2),
}


def mission(dice: random.Random, friction: float, passing: float) -> Result:
    outcome = "passed" if dice.random() < passing else "exhausted"
    keys = (KEY,) if dice.random() < friction else ()
    return Result(0, "", outcome, 1, dice.lognormvariate(0, 0.5), keys)


def trial(dice: random.Random, old: float, new: float, passing: float) -> tuple[bool, int]:
    """It starts right after a third friction, as a real one does, which flatters any change."""
    before = [mission(dice, old, PASS_RATE) for _ in range(dice.randrange(BEFORE_MAX))]
    seen = len(before)
    while sum(KEY in result.keys for result in before[seen:]) < 3:
        before.append(mission(dice, old, PASS_RATE))
    after: list[Result] = []
    while not (found := verdict(KEY, before, after)):
        after.append(mission(dice, new, passing))
    return found[0], len(after)


def main() -> None:
    print(f"{'The change':<40}{'kept':>6}{'missions':>10}")
    for name, rates in CHANGES.items():
        dice = random.Random(1)
        kept, lengths = zip(*(trial(dice, *rates) for _ in range(TRIALS)), strict=True)
        print(f"{name:<40}{statistics.mean(kept):>6.0%}{statistics.mean(lengths):>10.1f}")


if __name__ == "__main__":
    main()
