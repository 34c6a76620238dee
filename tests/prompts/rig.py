"""A mission with the real supervisor, trigger, checker and runner, and a script as every agent."""

import re
import subprocess
import threading
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

from fakeredis import FakeRedis

from actors.checker.jobs import Jobs
from actors.runner.sessions import MissionSessions
from actors.runtime.site import Site
from actors.trigger import decide as trigger
from adapters.agents.messages import CallFacts
from adapters.agents.protocol import TurnResult
from events.log.servers.client import ClientServer
from events.log.stream import Log
from projections.effectiveness import LENSES
from tests.support.paper_fleet import Paper
from toolkit.processes.children import Children

CHECK = "python -S -m unittest"
# What differs from run to run, or between versions of Python.
UNSTEADY = {
    r" in \d+\.\d+s\b": " in 0.001s",
    r"(?m)^ +[~^]+\n": "",
    r'/[^"\s]*/automata-copy-\w+': "/copy",
}


@dataclass
class Turn:
    """What an agent does with one prompt, which is kept under `name`."""

    name: str
    commands: tuple[str, ...] = ()
    says: str = ""
    answer: dict | None = None  # A read-only role's.
    compacts: bool = False


class Rig:
    def __init__(self, project, goal, criteria=(), in_place=False, **settings):
        self.fleet = Paper(**{"test": CHECK, "sandbox": "off", "max_loops": 10, **settings})
        log = Log(ClientServer(FakeRedis(protocol=2)), "workspace").open()
        self.site = Site(project.root, project.scratch / "state", "home", log, project.env)
        self.fleet.now = log.clock()
        name = self.fleet.queue(goal, criteria=criteria, in_place=in_place)
        self.mission = self.fleet.state.missions[name]
        self.prompts, self._turns, self._ids = {}, [], count(1)

    def play(self, *turns):
        """Go on until the mission ends, or wants a turn beyond these."""
        self._turns, mission, state = list(turns), self.mission, self.fleet.state
        with ExitStack() as stack:
            stack.enter_context(patch("actors.runner.sessions.open_session", self._session))
            children = stack.enter_context(closing(Children("workspace", "home/checker")))
            jobs = Jobs(self.site, self._port("checker"), children)
            stack.callback(jobs.trees.close, mission.id)
            sessions = MissionSessions(self.site, self._port("runner"), children, threading.Event())
            stack.callback(sessions.close)
            while not (mission.turn and not self._turns):
                if step := mission.effect.pending:
                    (sessions if mission.turn else jobs).perform(mission.copy(), step)
                elif moves := trigger.decide(state, LENSES):
                    self.fleet.tell(*moves, actor="trigger")
                else:
                    break
        assert not self._turns, f"{self._turns[0].name} never came: {mission.ended}"
        return self

    def _port(self, actor):
        def emit(*events, cause=0):
            self.fleet.now = self.site.log.clock()
            self.fleet.tell(*events, actor=f"{actor}@home")

        state = self.fleet.state
        reads = {"state": state, "latest": lambda: state, "reading": lambda: nullcontext(state)}
        return SimpleNamespace(**reads, emit=emit, stopping=False)

    def _session(self, *_, resume="", **__):
        session = {"id": resume or f"session-{next(self._ids)}", "caveats": (), "payer": None}
        return SimpleNamespace(**session, alive=True, turn=self._turn, close=lambda: None)

    def _turn(self, prompt, gate, *_):
        turn, tree = self._turns.pop(0), self.site.tree(self.mission)
        facts = CallFacts(self.mission.id, str(tree), str(tree))
        prompt = prompt.replace(str(tree), "/worktree")
        for pattern, steady in UNSTEADY.items():
            prompt = re.sub(pattern, steady, prompt)
        self.prompts[turn.name] = prompt
        for command in turn.commands:
            call = str(next(self._ids))
            gate.record(facts.called(call, "Bash", {"command": command}))
            slowly = f"sleep 0.02; {command}"  # A file's time is coarser than the clock.
            options = {"cwd": tree, "env": self.site.environment, "text": True}
            ran = subprocess.run(slowly, shell=True, capture_output=True, check=False, **options)
            error = f"Exit code {ran.returncode}\n{ran.stdout}{ran.stderr}"
            gate.record(facts.finished(call, error if ran.returncode else None, ran.returncode))
        if turn.compacts:
            gate.record(facts.compacted())
        return TurnResult("completed", text=turn.says, answer=turn.answer)
