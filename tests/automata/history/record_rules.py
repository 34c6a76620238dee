"""Records what today's rules decide: `python -m tests.automata.history.record_rules`.

It refuses if the rules have changed and `RULES_VERSION` has not. Give `--unreleased` instead of
raising that, while no release has had this version.
"""

import random
import sys
from pathlib import Path

from automata.export.reading import read_events
from automata.history.audit import audit
from events.base import FORMAT
from events.log.codec import encode
from events.owner import CancelRequested
from events.system import LogCreated
from events.values import Report
from projections.rules.owner_messages import Interface, answering
from projections.rules.version import RULES_VERSION
from tests.automata.history.simulation import Script, Simulation, random_script
from tests.support.paper_fleet import Paper
from tests.support.planner_answers import change, mission, refill, retrospect

RECORDED = Path(__file__).with_name("recorded")


def missions():
    fleet, dice = Simulation(workers=2, budget_usd=3.0), random.Random(1)
    fleet.queue(Script("Passes", (2, 0), 1, lens="failure", defect=True), {"verify_spec": True})
    fleet.queue(Script("Stagnates", (1,), 1))
    fleet.queue(Script("Runs in place", (1, 0), 1, weakened_in=2), in_place=True)
    fleet.queue(Script("Asks", (1, 0), 1, reports={1: Report("question", "", "Which?")}))
    fleet.queue(Script("Runs out of rounds", (3, 2, 1), 1), {"max_loops": 2, "plan": False})
    fleet.queue(Script("Costs much", (2, 1, 0), 1, usd=2.0), {"plan": False})
    fleet.add("cli", CancelRequested(fleet.queue(random_script(dice))))
    for request in list(fleet.run().state.requests.values()):
        fleet.add("cli", *answering(fleet.state, request, "yes", Interface()).events)
    return fleet.run().events


class LoggedPaper(Paper):
    def add(self, *events, actor="cli"):
        if not self.events:
            self.now = 1_800_000_000.0
            super().add(LogCreated(FORMAT, "0" * 12), actor="log")
        super().add(*events, actor=actor)


def planner():
    fleet = LoggedPaper().begin("Note a", "Note b", "Note c")
    while (count := fleet.state.counts["M"]) < 15:
        said = {
            "refill": refill(*(mission(f"Note {count + k}", "test -f notes") for k in range(3))),
            "retrospect": retrospect(drift="Too many notes", lessons=["Keep it small"]),
            "improve": change("setting", "5", "stagnation"),
        }
        if fleet.asked:
            fleet.answer(said[fleet.asked])
        else:
            fleet.work(denied="deploy" * (count == 3))
    return fleet.events


HISTORIES = {RECORDED / "missions.jsonl": missions, RECORDED / "planner.jsonl": planner}


def main():
    for path in () if "--unreleased" in sys.argv else HISTORIES:
        if audit(read_events(path), until=sys.maxsize).difference:
            sys.exit(f"The rules are not those of version {RULES_VERSION}. Raise RULES_VERSION.")
    RECORDED.mkdir(exist_ok=True)
    for path, history in HISTORIES.items():
        path.write_bytes(b"".join(encode(event) + b"\n" for event in history()))


if __name__ == "__main__":
    main()
