"""The real supervisor's rules and the real checker's jobs in one thread, with a script as agent."""

import subprocess
from contextlib import closing, nullcontext
from types import SimpleNamespace

from fakeredis import FakeRedis

from actors.checker.jobs import Jobs
from actors.runtime.site import Site
from events.log.servers.client import ClientServer
from events.log.stream import Log
from events.turns import TurnEnded
from tests.support.paper_fleet import Paper
from tests.support.project import UNITTEST
from toolkit.processes.children import Children


def one_round(project, script, **settings):
    """Queue a mission whose agent runs the script, and return it once it has ended."""
    fleet = Paper(**{"test": UNITTEST, "sandbox": "off", **settings})
    log = Log(ClientServer(FakeRedis(protocol=2)), "workspace").open()
    site = Site(project.root, project.scratch / "state", "home", log, project.env)

    def emit(*events, cause=0):
        fleet.now = log.clock()
        fleet.tell(*events, actor="checker@home")

    port = SimpleNamespace(state=fleet.state, latest=lambda: fleet.state, emit=emit, stopping=False)
    port.reading = lambda: nullcontext(fleet.state)
    mission = fleet.state.missions[fleet.queue()]
    with closing(Children(log.workspace, "home/checker")) as children:
        jobs = Jobs(site, port, children)
        while step := mission.effect.pending:
            if not mission.turn:
                jobs.perform(mission.copy(), step)
                continue
            slowly = f"sleep 0.02; {script}"  # A file's time is coarser than the clock.
            subprocess.run(slowly, shell=True, cwd=site.tree(mission), env=project.env, check=True)
            ended = TurnEnded(mission.id, step.step, step.epoch, "completed")
            fleet.tell(ended, actor="runner@home")
        jobs.trees.close(mission.id)
    return mission
