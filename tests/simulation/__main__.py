"""python -m tests.simulation [--seeds 10000] [--seed N] [--plot NAME]"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tests.simulation.batches import with_batches
from tests.simulation.promises import BrokenPromiseError
from tests.simulation.pulls import with_pull_requests
from tests.simulation.world import World, simulate

PLOTS = {"fleet": World.run, "batches": with_batches, "pulls": with_pull_requests}
SHARES = ("fleet",) * 6 + ("batches",) * 3 + ("pulls",)  # Of every ten seeds.


def attempt(plot, seed):
    try:
        world = simulate(seed, plot=PLOTS[plot or SHARES[seed % len(SHARES)]])
    except BrokenPromiseError as broken:
        print(broken, flush=True)
        return Counter(broken=1)
    outcomes = Counter(mission.outcome or "waiting" for mission in world.truth.missions.values())
    return outcomes + Counter(events=len(world.events))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10_000)
    parser.add_argument("--seed", type=int, help="run one, and print its events")
    parser.add_argument("--plot", choices=PLOTS, help="only this one; for --seed, fleet")
    options = parser.parse_args()
    if options.seed is not None:
        simulate(options.seed, watch=print, plot=PLOTS[options.plot or "fleet"])
        sys.exit()
    with ProcessPoolExecutor() as pool:
        counts = pool.map(partial(attempt, options.plot), range(options.seeds), chunksize=20)
        totals = sum(counts, Counter())
    broken = totals.pop("broken", 0)
    print(f"{options.seeds} seeds, {broken} broken: {dict(totals)}")
    sys.exit(bool(broken))
