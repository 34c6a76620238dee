"""python -m tests.simulation [--seeds 10000] [--seed N]"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.simulation.world import BrokenPromiseError, simulate


def attempt(seed):
    try:
        world = simulate(seed)
    except BrokenPromiseError as broken:
        print(broken, flush=True)
        return Counter(broken=1)
    outcomes = Counter(mission.outcome or "waiting" for mission in world.truth.missions.values())
    return outcomes + Counter(events=len(world.events))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10_000)
    parser.add_argument("--seed", type=int, help="run one, and print its events")
    options = parser.parse_args()
    if options.seed is not None:
        simulate(options.seed, watch=print)
        sys.exit()
    with ProcessPoolExecutor() as pool:
        totals = sum(pool.map(attempt, range(options.seeds), chunksize=20), Counter())
    broken = totals.pop("broken", 0)
    print(f"{options.seeds} seeds, {broken} broken: {dict(totals)}")
    sys.exit(bool(broken))
