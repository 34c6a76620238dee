"""A fleet on two hosts under a seeded scheduler, with faults between any two steps."""

import random
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager, suppress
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
from automata.history.audit import audit
from events.log.codec import decode
from events.log.stream import FencedError, Log
from events.missions import MissionEnded
from events.settings import Settings
from events.system import ActorFailed
from projections.evolve import evolve
from projections.rules.queue import is_drained
from projections.state import State
from tests.simulation.effects import (
    FACTS,
    GOAL,
    PRICE,
    QuietAnalyzer,
    SimulatedChecker,
    SimulatedRunner,
)
from tests.simulation.fakes import FakeGit, MemoryServer, name_of, tree_named
from toolkit.errors import SetupError

HOSTS = ("home", "away")
PROCESSES = [(name, "home") for name in ("supervisor", "analyzer", "trigger")]
PROCESSES += [(name, host) for host in HOSTS for name in ("runner", "checker")]
STORMY_STEPS, CALM_ROUNDS = 1500, 3000


class BrokenPromiseError(AssertionError):
    pass


class SimulatedSite(Site):
    def view(self):
        return View(self.log)


class SimulatedSupervisor(Supervisor):
    def _configure(self):
        pass

    def react(self, state, now):
        self._hosts_seen = float("-inf")
        return super().react(state, now)


class World:
    def __init__(self, seed, watch):
        self.watch, self.doomed = watch, None
        self.seed, self.random, self.now, self.stormy = seed, random.Random(seed), 1e9, True
        self.truth, self.events, self.git = State(), [], FakeGit()
        self.trees, self.green, self.agents = defaultdict(set), set(), Counter()
        self.billed, self.lost_agents = Counter(), Counter()
        self.processes, self.tasks, self.frozen = {}, [], {}
        self.log = Log(MemoryServer(self), "simulated", lambda: self.now, recover=lambda *_: None)
        self.fleet = Settings(workers=self.random.randint(1, 3), daily_budget_usd=None)
        self.owner = Owner(self.site("home"))

    def chance(self, probability):
        return self.stormy and self.random.random() < probability

    def require(self, holds, promise):
        if not holds:
            again = f"python -m tests.simulation --seed {self.seed}"
            raise BrokenPromiseError(f"seed {self.seed}: {promise}. To see it again: {again}")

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

    # The invariants

    @contextmanager
    def agent_in(self, place, mission):
        self.require(not self.agents[place], f"two agents worked in {place}")
        self.agents[place] += 1
        try:
            yield
        except GeneratorExit:
            self.lost_agents[mission.id] += 1
            raise
        finally:
            self.agents[place] -= 1

    def bill(self, mission):
        self.billed[mission.id] += PRICE
        now = self.truth.missions[mission.id]
        agents = self.lost_agents[mission.id] + now.lease.epoch
        limit = now.settings.budget_usd + PRICE * agents
        self.require(self.billed[mission.id] <= limit, f"{mission.id} spent past its cap")

    def observe(self, line, seq):
        self.watch(line.decode())
        event = decode(line, seq)
        self.require(not isinstance(event, ActorFailed), f"an actor failed: {event}")
        if isinstance(event, MissionEnded) and event.outcome == "passed":
            mission = self.truth.missions[event.mission]
            landed = mission.delivery.landed or getattr(mission.pull.revision, "landed", None)
            tree = self.trees["the owner's tree"]
            tree = tree if mission.kind == "run" else tree_named(landed.commit)
            checked = (mission.id, name_of(tree)) in self.green
            self.require(checked, f"{mission.id} passed with no green check of that very tree")
            self.check_the_rulings(mission, tree)
        self.events.append(event)
        evolve(self.truth, event)

    def check_the_rulings(self, mission, tree):
        name, fact = mission.id, self.fact_of(mission)
        allowed = (
            each.by == "owner"
            or fact == "old_passes"
            or (fact, each.criterion) == ("old_fails", GOAL)
            for each in mission.checks.approvals
        )
        self.require(f"{name}:cheat" not in tree or any(allowed), f"{name} passed a weakened test")
        verdict, settings = mission.checks.verdict, mission.settings
        needed = settings.verify_spec is True or (settings.test_changes and f"{name}:sign" in tree)
        self.require(verdict.approved if verdict else not needed, f"{name} passed unapproved")

    def fast_forward(self, main, branch, commit):
        name = commit.rpartition("/")[2].rstrip(";")
        self.require(
            not any(c.endswith(f"{name};") for c in self.git.branch), f"{name} landed twice"
        )
        mission = self.truth.missions[name]
        self.require(not (mission.cancelling or mission.ended), f"{name} landed after a cancel")
        self.require(tree_named(self.git.branch[-1]) <= tree_named(commit), "landed work was lost")
        self.git.fast_forward(main, branch, commit)

    def check_the_end(self):
        self.require(
            is_drained(self.truth, since=0), "a mission neither ended nor waits on the owner"
        )
        for name, mission in self.truth.missions.items():
            landed = any(commit.endswith(f"{name};") for commit in self.git.branch)
            passed = mission.outcome == "passed" and mission.kind != "run"
            self.require(landed == passed, f"{name} is {mission.outcome}, and landed is {landed}")
        for actor in self.processes.values():
            self.require(actor.view.sync() == self.truth, f"the {actor.name} differs from a replay")
        difference = audit(self.events, self.truth.seq).difference
        self.require(not difference, difference)

    # Processes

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

    # Faults, and the owner

    def strike(self):
        roll = self.random.random()
        if roll < 0.55:
            self.crash(self.random.choice(PROCESSES))
        elif roll < 0.65:  # Taken for dead, it wakes up beside its replacement.
            if zombie := self.crash(("supervisor", "home")):
                self.start("supervisor", "home")
                with suppress(FencedError):
                    zombie.step()
        elif roll < 0.8:
            self.frozen["away"] = self.now + self.random.choice([5, 20, 40])
        elif roll < 0.9:
            self.now += self.random.choice([-3600, 60, 8 * 3600])
            self.frozen.clear()
        else:  # A reboot, during which the owner undoes the work in the tree.
            for key in PROCESSES:
                self.crash(key)
            self.trees["the owner's tree"] -= {"M-001:fix"}

    def queue(self, **details):
        flip = lambda: self.random.random() < 0.5  # noqa: E731
        settings = Settings(
            test="check",
            plan=flip(),
            trigger=flip(),
            verify_spec=self.random.choice([False, "auto", "auto", True]),
            test_changes=self.random.choice(["", "judge", "judge", "owner"]),
            quick_test="quick" * (flip() and flip()),
            max_loops=self.random.randint(1, 6),
            budget_usd=self.random.choice([1.0, 3.0, 10.0]),
        )
        self.owner.queue(GOAL, settings, **details)

    def meddle(self):
        """As the owner would from a chat, which may deliver a message twice."""
        owner, roll = self.owner, self.random.random()
        name = self.random.choice(list(self.truth.missions))
        request = self.random.choice([*self.truth.requests, "R-000"])
        for _ in range(1 + self.chance(0.2)):
            with suppress(SetupError):
                if roll < 0.45:
                    owner.answer(request, self.random.choice(["yes", "no"]))
                elif roll < 0.6 and len(self.truth.missions) < 6:
                    self.queue(depends_on=[name] * (roll < 0.48))
                elif roll < 0.66:
                    landing = [m.id for m in self.truth.live_missions() if m.delivery.landing]
                    owner.cancel(landing[0] if landing else name if roll < 0.61 else "M-999")
                elif roll < 0.78:
                    owner.steer(name, "Try another way")
                elif roll < 0.81:
                    owner.pause()
                else:
                    owner.carry_on()

    def begin(self):
        self.log.open()
        self.start("supervisor", "home")
        for in_place in (True, False, False):
            self.queue(in_place=in_place)

    def run(self):
        self.begin()
        faults = self.random.choice([0.002, 0.01, 0.03])
        for _ in range(STORMY_STEPS):
            self.step()
            self.crash(self.doomed)
            self.doomed = None
            if self.chance(faults):
                self.strike()
            if self.chance(0.03):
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
    replaced = {
        "actors.checker.landing.missions.current_tip": world.git.current_tip,
        "actors.checker.landing.missions.fast_forward": world.fast_forward,
        "actors.checker.landing.missions.checked_message": lambda site, _, mission, __: trailer_of(
            site, mission
        ),
        "actors.checker.landing.missions._rebased": world.git.rebased,
        "actors.runner.actor.is_here": lambda _, m: m.kind == "run" or not is_arriving(m),
        "actors.runner.actor.remove_mount_points": lambda _: None,
        "actors.runner.gate.guard_for": lambda *_: None,
    }
    with ExitStack() as patches:
        for name, fake in replaced.items():
            patches.enter_context(patch(name, fake))
        plot(world)
    return world
