"""SIGKILL at random, with the real server, honcho, RQ workers, Claude Code and git.

    python -m benchmarks.kills [--kills 500] [--seed 1]

Every 25 kills have a new repository, whose missions are judged, land alone or in batches, and all
pass when nothing is killed. A clean clone of what landed must pass their checks.
"""

import argparse
import random
import statistics
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.kills import survive
from tests.support.project import Project

PER_PROJECT = 25


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance, pauses = random.Random(options.seed), {}
    for done in range(0, options.kills, PER_PROJECT):
        with tempfile.TemporaryDirectory() as scratch, closing(Project(Path(scratch))) as project:
            for victim, seconds in survive(project, min(PER_PROJECT, options.kills - done), chance):
                pauses.setdefault(victim, []).append(seconds)
        print(f"{sum(map(len, pauses.values()))} kills survived", flush=True)
    print("Seconds from the kill until it is replaced and the log grows again:")
    for victim, seconds in sorted(pauses.items()):
        middle = statistics.median(seconds)
        print(
            f"  {victim:11} {len(seconds):3} kills, median {middle:.2f}, worst {max(seconds):.2f}"
        )


if __name__ == "__main__":
    main()
