"""Landings an hour with a one-minute suite, for a fleet that keeps the merge queue busy.

    python -m benchmarks.landings [--suite 2] [--missions 32] [--workers 16]

The agent is a shell command, and the suite a sleep. Only the queue is serial, so the figure is the
missions that landed over the time for which one of them held its head. With a shorter suite, each
of the queue's runs is counted as a minute, and the rest of its time as measured.
"""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.project import BARE, CALC, Project

HOUR, MINUTE = 3600, 60
SETTINGS = {"AGENT": "command", "BUDGET_USD": "none", "DAILY_BUDGET_USD": "none"}


def drain(project, suite, missions, workers):
    """The seconds that the whole queue took."""
    project.commit(CALC)
    project.env |= {f"AUTOMATA_{name}": value for name, value in SETTINGS.items()}
    project.env["AUTOMATA_AGENT_CMD"] = """sh -c 'touch "$AUTOMATA_MISSION"'"""
    backlog = project.scratch / "backlog.md"
    backlog.write_text("".join(f"- [ ] Write note {number}\n" for number in range(missions)))
    project.automata("mission", "add", "--from", str(backlog), "--test", f"sleep {suite}", *BARE)
    began = time.monotonic()
    project.automata("start", "--drain", "--workers", str(workers), timeout=None)
    elapsed = time.monotonic() - began
    if (landed := project.git("rev-list", "--count", "main..automata/landed")) != str(missions):
        raise SystemExit(f"Only {landed} of {missions} missions landed.")
    return elapsed


def in_the_queue(events):
    """The seconds for which the head of the queue was held, and the runs of the suite in them."""
    held, since, seconds, runs = set(), 0.0, 0.0, set()
    for event in events:
        if event["type"] == "landing_requested":
            since = since if held else event["time"]
            held.add(event["mission"])
        elif event["type"] == "landing_finished":
            if event["result"] == "merged" or event.get("tip"):
                runs.add(event.get("tip") or event["seq"])
            if event["result"] != "merged":
                held.discard(event["mission"])
                seconds += 0 if held else event["time"] - since
    return seconds, len(runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", type=float, default=2, help="its seconds")
    parser.add_argument("--missions", type=int, default=32)
    parser.add_argument("--workers", type=int, default=16)
    options = parser.parse_args()
    suite, missions = options.suite, options.missions
    with tempfile.TemporaryDirectory() as scratch, closing(Project(Path(scratch))) as project:
        elapsed = drain(project, suite, missions, options.workers)
        seconds, runs = in_the_queue(project.events())
    rate = missions * HOUR / (seconds + runs * (MINUTE - suite))
    print(f"{missions} missions in {elapsed:.0f} s; {runs} runs and {seconds:.0f} s in the queue")
    print(f"Landings an hour, with a one-minute suite: {rate:.0f}; one at a time, {HOUR // MINUTE}")


if __name__ == "__main__":
    main()
