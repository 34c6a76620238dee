"""Eight missions that mostly wait on the model, with one worker and with four.

Run with `python -m benchmarks.parallel [SECONDS]`, the time that the scripted model takes over each
of a mission's two replies. The time is that of the whole `automata start --drain`.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from tests.support.project import BARE, CALC, Project
from tests.support.script import bash, say, when

MISSIONS = 8
REPLY_SECONDS = float(sys.argv[1]) if sys.argv[1:] else 15.0


def seconds_with(workers: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch).resolve())
        try:
            project.commit(CALC)
            names = [f"note{number}" for number in range(MISSIONS)]
            done = say("Done.", hang=REPLY_SECONDS)
            project.model(
                *(
                    when(f"The goal:\n{name}", bash(f"touch {name}", hang=REPLY_SECONDS), done)
                    for name in names
                )
            )
            for name in names:
                project.automata("mission", "add", "--goal", name, "--test", f"ls {name}", *BARE)
            began = time.monotonic()
            project.automata("start", "--drain", "--workers", str(workers), timeout=None)
            elapsed = time.monotonic() - began
            landed = project.git("ls-tree", "--name-only", "automata/landed").split()
            if not set(names) <= set(landed):
                raise SystemExit(f"Not every mission landed: {landed}")
            return elapsed
        finally:
            project.close()


def main() -> None:
    times = {}
    for workers in (1, 4):
        times[workers] = seconds_with(workers)
        print(f"{workers} worker(s): {times[workers]:.1f} s, load {os.getloadavg()[0]:.1f}")
    print(f"{times[1] / times[4]:.2f} times faster, with {REPLY_SECONDS:g} s a reply")


if __name__ == "__main__":
    main()
