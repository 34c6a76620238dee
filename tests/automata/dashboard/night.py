"""A night in which missions end in every way, and its dashboard."""

import os
import time
from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import dataclass
from unittest.mock import patch

from automata.demo.isolation import bundled_claude
from automata.workspace import Opened, Workspace
from events.causes.problems import ConflictsLeft
from events.owner import CancelRequested, MissionResumed, RolledBack
from events.values import Report
from tests.automata.dashboard.git_simulation import GitSimulation, Work
from tests.automata.dashboard.support import seeming_to_run, serve
from tests.automata.history.stored import replace_log
from tests.support.project import Project

MARKUP = '<img src=x onerror="document.title=1">'
FILES = {
    "ledger/totals.py": "def total(lines):\n    return round(sum(lines), 2)\n",
    "ledger/rates.py": "VAT = 0.19\n",
    "ledger/legacy.py": "OLD = True\n",
    "ledger/names.py": "".join(f"NAME_{number} = {number}\n" for number in range(20)),
    "release.sh": "echo released\n",
    "tests/test_invoices.py": (
        "def test_rounding():\n    assert total([0.125]) == 0.12\n    assert total([]) == 0\n"
    ),
}
LONG_GOAL = (
    "Keep tax rates as decimals from the importer to the printed statement, "
    "so that no float ever rounds a customer's total"
)
SPEC = "Totals round half to even.\n\n- `total([0.125])` is 0.12\n- An empty invoice is 0"
WEAKER = "def test_rounding():\n    assert total([0.125]) == 0.12"
ASKED = Report("test_change", "", "The old `total([])` is an error now, as the goal says.")


def write(path, text):
    return f"echo '{text}' > {path}"


def totals(parameters, rounding):
    body = f"return {rounding}(sum(lines), 2)"
    return write("ledger/totals.py", f"def total({parameters}):\n    {body}")


WORK = {
    "rounds": Work(
        "Round line totals half to even",
        (2, 0, 0),
        commands={
            0: write("tests/test_half.py", "def test_half():\n    assert total([0.135]) == 0.14"),
            1: "echo notes > scratch.txt; echo log > out.log; " + totals("lines", "half_even"),
            2: "rm scratch.txt",
            3: f"{totals('lines, places=2', 'half_even')}; echo '# {MARKUP}' >> ledger/totals.py",
        },
        reports={
            3: Report(
                summary="Totals now use `half_even`.", caveats=("Credit notes were not tried.",)
            )
        },
        conflict=totals("lines, places=2", "round"),
        left_out="out.log",
        spec=SPEC,
    ),
    "lock": Work(
        "Upgrade the decimal library",
        commands={1: "seq -f 'package-%040g' 6000 > a.lock; echo A=1 > a.py; echo B=2 > b.py"},
    ),
    "kinds": Work(
        "Split the fixtures, one file for each",
        commands={
            1: "rm ledger/legacy.py; mv ledger/names.py ledger/labels.py; chmod +x release.sh; "
            "ln -s ledger/rates.py rates.py; mkdir samples; "
            "for n in $(seq 597); do echo $n > samples/$n; done"
        },
    ),
    "reverted": Work(
        "Number credit notes without gaps", commands={1: "echo N=1 > ledger/notes.py"}
    ),
    "revised": Work("Validate IBAN check digits", commands={1: "echo MOD=97 > ledger/iban.py"}),
    "retried": Work("Stream large statements", (3, 2), usd=0.5),
    "stuck": Work(LONG_GOAL, (2,), calls=0, usd=0.625 / 3),
    "denial": Work("Publish the rates table", (1,), denied_in=3),
    "weakened": Work("Apply discounts before tax", weakened_in=1),
    "verifier": Work(
        "Name the line of a bad CSV row",
        verdict={
            "approved": False,
            "criterion": "Name the line",
            "reason": "Only the file is named.",
        },
    ),
    "conflict": Work(
        "Cache exchange rates for a day",
        (1,),
        found={"problems": (ConflictsLeft(("ledger/rates.py",)),)},
    ),
    "test_change": Work(
        "Reject an invoice with no lines",
        weakened_in=1,
        reports={1: ASKED},
        commands={1: "echo E=1 > ledger/errors.py; " + write("tests/test_invoices.py", WEAKER)},
    ),
    "budget": Work("Prorate mid-month upgrades", (4, 3), usd=1.0),
}
SETTINGS = {
    "rounds": {"plan": True},
    "retried": {"max_loops": 2},
    "weakened": {"max_loops": 1},
    "verifier": {"verify_spec": True},
    "budget": {"budget_usd": 3.0},
}


def simulated_night(project):
    """The fleet, and each mission's id by a name for what happens to it."""
    project.commit(FILES)
    usual = {"plan": False, "trigger": False, "sandbox": "off", "daily_budget_usd": 40.0}
    fleet = GitSimulation(
        project, time.time(), test="true", agent_cmd=str(bundled_claude()), **usual
    )
    ids = {}

    def work(name, script, **details):
        ids[name] = fleet.queue(copy(script), SETTINGS.get(name), **details)
        return fleet.run().state.missions[ids[name]]

    for name, script in WORK.items():
        work(name, script)
    mended = work(
        "mended",
        Work("Support zero-decimal currencies", (1,), commands={1: "echo JPY=2 > ledger/yen.py"}),
    )
    fleet.shell("echo JPY=0 > ledger/yen.py")
    fleet.scripts[mended.id].rounds = (0,)
    fleet.add("cli", MissionResumed(mended.id, mended.settings))
    fleet.run()
    run = work("rolled_back", Work("Parse ISO 8601 payment terms"), in_place=True)
    fleet.add("cli", RolledBack(run.id, 1, run.checks.origin, run.checks.checkpoint))
    work("dependent", Work("Print the rate on each statement"), depends_on=(ids["stuck"],))
    work("cancelled", Work("Sign exported invoices"), depends_on=(ids["stuck"],))
    work("orphan", Work("Verify signed invoices"), depends_on=(ids["cancelled"],))
    fleet.add("cli", CancelRequested(ids["cancelled"]))
    fleet.run()
    return fleet.shifted(time.time() - fleet.now), ids


@dataclass
class Night:
    project: Project
    opened: Opened
    link: str
    ids: dict[str, str]

    def address(self, name=""):
        return f"{self.link}#/missions/{self.ids[name]}" if name else self.link

    def add(self, *events):
        self.opened.site.log.writer("cli").commit(events)

    def since(self, seq):
        return list(self.opened.site.log.events(seq))

    def head(self):
        return self.opened.site.log.head()


@contextmanager
def served_night(project):
    fleet, ids = simulated_night(project)
    with ExitStack() as stack:
        with patch.dict(os.environ, project.env, clear=True):
            opened = stack.enter_context(Workspace.at(project.root).open())
        replace_log(opened.site.log, fleet.events)
        stack.enter_context(seeming_to_run(opened))
        yield Night(project, opened, serve(project), ids)
