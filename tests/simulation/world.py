"""A fleet on two hosts under a seeded scheduler, with faults between any two steps."""

import random
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from actors.runtime.actor import beat
from actors.runtime.git.bases import trailer_of
from actors.runtime.git.trees import is_arriving
from actors.runtime.owner import Owner
from actors.runtime.site import Site
from actors.runtime.views.view import View
from actors.supervisor.actor import Supervisor
from actors.trigger.actor import Trigger
from events.log.stream import Log
from events.settings import Settings
from projections.rules.queue import is_drained
from projections.state import State
from tests.simulation.effects import (
    FACTS,
    QuietAnalyzer,
    SimulatedChecker,
    SimulatedRunner,
)
from tests.simulation.fakes import FakeGit, MemoryServer
from tests.simulation.faults import PROCESSES, Faults
from tests.simulation.promises import Promises

STORMY_STEPS, CALM_ROUNDS = 1500, 3000


class SimulatedSite(Site):
    def view(self):
        return View(self.log)


class SimulatedSupervisor(Supervisor):
    def _configure(self):
        pass

    def react(self, state, now):
        self._hosts_seen = float("-inf")
        return super().react(state, now)


class World(Promises, Faults):
    def __init__(self, seed, watch):
        self.watch, self.doomed, self.plot = watch, None, "fleet"
        self.seed, self.random, self.now, self.stormy = seed, random.Random(seed), 1e9, True
        self.truth, self.events, self.git = State(), [], FakeGit()
        self.trees, self.green, self.agents = defaultdict(set), set(), Counter()
        self.judged = set()
        self.billed, self.lost_agents = Counter(), Counter()
        self.processes, self.tasks, self.frozen = {}, [], {}
        self.suite_steps, self.odds_of_fix = 1, 0.0  # The latter beyond an agent's usual luck.
        self.log = Log(MemoryServer(self), "simulated", lambda: self.now, recover=lambda *_: None)
        self.fleet = Settings(workers=self.random.randint(1, 3), daily_budget_usd=None)
        self.owner = Owner(self.site("home"))

    def chance(self, probability):
        return self.stormy and self.random.random() < probability

    def site(self, host):
        return SimulatedSite(
            Path("/nowhere"), Path("/nowhere"), host, self.log, {"HOME": "/nowhere"}
        )

    def place(self, host, mission):
        return "the owner's tree" if mission.kind == "run" else (host, mission.id)

    def fact_of(self, mission):
        """What the old tests show, if this mission changes one."""
        return FACTS[(self.seed + mission.queued.seq) % len(FACTS)]

    def spawn(self, actor, task):
        self.tasks.append((actor, task))

    def start(self, name, host):
        site = self.site(host)
        make = {
            "supervisor": lambda: SimulatedSupervisor(site, self.fleet, standing=True),
            "analyzer": lambda: QuietAnalyzer(site),
            "trigger": lambda: Trigger(site),
            "runner": lambda: SimulatedRunner(site, self),
            "checker": lambda: SimulatedChecker(site, self),
        }
        actor = self.processes[name, host] = make[name]()
        actor.start()
        actor.view.sync()

    def crash(self, key):
        actor = self.processes.pop(key, None)
        for entry in [entry for entry in self.tasks if entry[0] is actor]:
            self.tasks.remove(entry)
            entry[1].close()
        return actor

    def awake(self, host):
        return self.frozen.get(host, 0) <= self.now

    def step_actor(self, actor):
        """It may react to a view that is behind, though never without its own last decision."""
        if not self.chance(0.3):
            actor.view.sync()
        beat(self.log, actor.title, actor.site.host)
        if actor.step():
            actor.view.sync()

    def step_task(self, entry):
        try:
            next(entry[1])
        except StopIteration:
            self.tasks.remove(entry)

    def step(self):
        self.now += self.random.random() / 10
        choice = self.random.choice(PROCESSES + self.tasks * 2)
        if choice not in PROCESSES:
            if self.awake(choice[0].site.host):
                self.step_task(choice)
        elif self.awake(choice[1]) and choice in self.processes:
            self.step_actor(self.processes[choice])
        elif self.awake(choice[1]):
            self.start(*choice)

    def begin(self):
        self.log.open()
        self.start("supervisor", "home")
        for in_place in (True, False, False):
            self.queue(in_place=in_place)

    def run(self):
        self.begin()
        self.storm(meddling=0.03)

    def storm(self, meddling):
        """Faults and the owner's doings, and then calm, in which everything must end."""
        faults = self.random.choice([0.002, 0.01, 0.03])
        for _ in range(STORMY_STEPS):
            self.step()
            self.crash(self.doomed)
            self.doomed = None
            if self.chance(faults):
                self.strike()
            if self.chance(meddling):
                self.meddle()
        self.settle()
        self.check_the_end()

    def settle(self):
        self.stormy, self.frozen = False, {}
        self.owner.carry_on()
        for key in [key for key in PROCESSES if key not in self.processes]:
            self.start(*key)
        for _ in range(CALM_ROUNDS):
            before = self.truth.seq
            for actor in self.processes.values():
                beat(self.log, actor.title, actor.site.host)
            for actor in self.processes.values():
                self.step_actor(actor)
            for entry in list(self.tasks):
                self.step_task(entry)
            if self.truth.seq == before and not self.tasks:
                if is_drained(self.truth, since=0):
                    return
                self.now += 120


def simulate(seed, watch=lambda line: None, plot=World.run):
    world = World(seed, watch)
    in_git = {
        "current_tip": world.git.current_tip,
        "checked_message": lambda site, _, mission, __: trailer_of(site, mission),
        "rebased": world.git.rebased,
    }
    replaced = {
        **{
            f"actors.checker.landing.{module}.{name}": fake
            for module in ("missions", "batches")
            for name, fake in in_git.items()
        },
        "actors.checker.landing.missions.fast_forward": world.fast_forward,
        "actors.runner.actor.is_here": lambda _, m: m.kind == "run" or not is_arriving(m),
        "actors.runner.actor.remove_mount_points": lambda _: None,
        "actors.runner.gate.guard_for": lambda *_: None,
    }
    with ExitStack() as patches:
        for name, fake in replaced.items():
            patches.enter_context(patch(name, fake))
        plot(world)
    return world
