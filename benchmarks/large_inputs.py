"""Seconds of CPU for commands and pages, on a small input and on a large one.

    python -m benchmarks.large_inputs [files] [backlog] [requests] [pulls]

A command's figure includes every process that it waits for, such as git, gh or a fleet's actors.
`pulls` starts gh 3,000 times, which takes minutes, so `make bench` leaves it out.
"""

import itertools
import resource
import sys
import tempfile
import time
from contextlib import closing, nullcontext
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from fakeredis import FakeRedis
from msgspec.structs import replace

from actors.notifier.pulls.follower import Follower
from actors.runtime.site import Site
from benchmarks.long_log import request
from events.checks import DeliveredBranch, LandingFinished
from events.log.servers.client import ClientServer
from events.log.stream import Log
from events.pulls import PullOpened
from events.values import Report
from tests.automata.dashboard.support import serve
from tests.automata.history.simulation import Script, Simulation
from tests.automata.history.stored import opened_with
from tests.support.github.routes import open_pull
from tests.support.github.stand_in import stand_in
from tests.support.paper_fleet import Paper
from tests.support.project import BARE, CALC, FIX, UNITTEST, Project

AGENT = {"AGENT": "command", "BUDGET_USD": "none", "DAILY_BUDGET_USD": "none"}


def cpu(action):
    def used():
        return time.thread_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    action()
    return used() - before


def commands(project, *lines):
    return {f"`{line}`": cpu(partial(project.automata, *line.split())) for line in lines}


def pages(project, *paths):
    link = serve(project)
    server = project.process("automata ui")
    request(link, server, "pulse")
    return {f"the dashboard's {path}": request(link, server, path)[1] for path in paths}


def files(project, count):
    """A monorepo whose packages each have a manifest, 80 modules and 19 test files."""
    for number in range(count):
        package, place = f"packages/p{number // 100}", number % 100
        name = f"tests/test_{place}.py" if place < 20 else f"src/module_{place}.py"
        text = f"def test_{number}():\n    assert {number} + 1\n"
        project.write({f"{package}/{name}": text} if place else {f"{package}/package.json": "{}"})
    project.git("config", "gc.auto", "0")  # It would run in the background.
    project.commit({".gitignore": "__pycache__\n"})
    project.git("gc", "--quiet")
    time.sleep(1.1)  # Until git trusts the files' times.
    copy = ("worktree", "add", "--quiet", "--detach", str(project.scratch / "copy"))
    found = {"`git worktree add`, to compare": cpu(partial(project.git, *copy))}
    found["`doctor`"] = cpu(partial(project.automata, "doctor", "--test", UNITTEST, code=None))
    (agent := project.scratch / "agent").write_text(FIX)
    project.env |= {f"AUTOMATA_{name}": value for name, value in AGENT.items()}
    project.env["AUTOMATA_AGENT_CMD"] = f"sh {agent}"
    add = ("mission", "add", "--goal", "Fix add", "--test", UNITTEST, *BARE)
    found["`mission add`"] = cpu(partial(project.automata, *add))
    found["its worktree, checks and landing"] = cpu(partial(project.automata, "start", "--drain"))
    assert project.missions()["M-001"]["outcome"] == "passed"
    return found


def backlog(project, count):
    item = "- [ ] Accept form {0} of a date in the importer\n  - A row in form {0} is read\n"
    project.write({"TODO.md": "".join(map(item.format, range(count)))})
    project.env["AUTOMATA_TEST"] = UNITTEST
    add = "mission add --from TODO.md"
    found = commands(project, add) | {
        "the same again": cpu(partial(project.automata, *add.split()))
    }
    assert len(project.missions()) == count
    found |= commands(project, "status", "mission list", "digest", "inbox", "purpose")
    return found | pages(project, "overview", "missions")


def requests(project, count):
    fleet, question = Simulation(), Report("question", "I need a decision.", "Which of the two?")
    for number in range(count):
        fleet.queue(Script(f"Settle case {number}", (1, 0), reports={1: question}))
        fleet.run()
    assert len(fleet.state.requests) == count
    with opened_with(project, fleet.shifted(time.time() - fleet.now).events):
        project.automata("status")  # It leaves a snapshot, as a fleet would have.
        first = next(iter(fleet.state.requests))
        found = commands(project, "inbox", "status", "digest")
        found["`answer`"] = cpu(partial(project.automata, "answer", first, "The first"))
        return found | pages(project, "overview", "missions")


class Delivering(Paper):
    """Each mission lands on a branch of its own."""

    def add(self, *events, actor="cli"):
        def delivered(end):
            branch = DeliveredBranch(end.mission, "c0ffee", "origin/main", "", "main", pushed=True)
            return replace(end, delivered=branch)

        ends = (delivered(e) if isinstance(e, LandingFinished) else e for e in events)
        super().add(*ends, actor=actor)


def pulls(project, count):
    """One look at each, after earlier ones, with nothing new on GitHub."""
    unpaced = patch("adapters.github.client.READS_A_MINUTE", None)  # Its pauses use no CPU.
    with stand_in(project.scratch) as hub, unpaced:
        hub.adopt(project)
        commit = hub.git("commit-tree", "main^{tree}", "-p", "main", "-m", "Work")
        fleet = Delivering(deliver="pr")
        for _ in range(count):
            hub.git("branch", name := fleet.queue(), commit)
            _, pull = open_pull(hub, {}, {"head": name, "base": "main", "title": name})
            hub.mergeable(pull["number"])
            fleet.tell(PullOpened(name, pull["number"], pull["html_url"], fleet.work().ended.seq))
        log = Log(ClientServer(FakeRedis(protocol=2)), "workspace").open()
        site = Site(project.root, project.scratch / "state", "home", log, project.env)
        state = fleet.state
        port = SimpleNamespace(state=state, reading=lambda: nullcontext(state))
        follower, clock = Follower(site, port), itertools.count(1000, 1)

        def poll():
            hub.requests.clear()
            for _ in range(count):
                while not follower.step(next(clock)):
                    pass

        poll()
        poll()
        return {"a poll of them all": cpu(poll), "its calls to GitHub": len(hub.requests)}


SIZES = {files: (200, 20_000), backlog: (5, 500), requests: (2, 200), pulls: (2, 200)}


def measure(part, count):
    with tempfile.TemporaryDirectory() as scratch, closing(Project(Path(scratch))) as project:
        project.commit(CALC)
        return part(project, count)


if __name__ == "__main__":
    for part, sizes in SIZES.items():
        if part.__name__ in sys.argv or not sys.argv[1:]:
            small, large = (measure(part, count) for count in sizes)
            print(f"{part.__name__:<38}{sizes[0]:>8,}{sizes[1]:>9,}")
            for title in small:
                print(f"  {title:<36}{small[title]:>8.2f}{large[title]:>9.2f}", flush=True)
