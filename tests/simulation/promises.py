"""What must hold of the simulated fleet, whatever happens to it."""

from contextlib import contextmanager

from automata.history.audit import audit
from events.log.codec import decode
from events.missions import MissionEnded
from events.system import ActorFailed
from projections.evolve import evolve
from projections.rules.queue import is_drained
from tests.simulation.effects import (
    GOAL,
    PRICE,
)
from tests.simulation.fakes import name_of, tree_named, work_of


class BrokenPromiseError(AssertionError):
    pass


class Promises:
    """The part of `World` that watches."""

    def require(self, holds, promise):
        if not holds:
            again = f"python -m tests.simulation --plot {self.plot} --seed {self.seed}"
            raise BrokenPromiseError(f"seed {self.seed}: {promise}. To see it again: {again}")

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
            tree = tree if mission.kind == "run" else tree_named(landed.tip or landed.commit)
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
        if verdict and verdict.outcome == "approved":
            self.require(work_of(name, tree) in self.judged, f"the judge never read {name}'s work")

    def fast_forward(self, main, branch, tip):
        """The branch only ever points at a tree on which each new mission's check was green."""
        for commit in self.git.new_commits(tip):
            name = commit.rpartition("/")[2].rstrip(";")
            self.require(not self.git.holds(name), f"{name} landed twice")
            mission = self.truth.missions[name]
            self.require(not (mission.cancelling or mission.ended), f"{name} landed after a cancel")
            self.require(not mission.owed, f"{name} landed before its agent heard the owner")
            checked = (name, name_of(tree_named(tip))) in self.green
            self.require(checked, f"the branch moved to a tree that {name} had not passed on")
            changed = tree_named(commit) ^ tree_named(self.git.branch[-1])
            is_own = all(word.startswith(f"{name}:") for word in changed)
            self.require(is_own, f"the commit of {name} holds or drops the work of another")
            self.git.branch.append(commit)

    def check_the_end(self):
        self.require(
            is_drained(self.truth, since=0), "a mission neither ended nor waits on the owner"
        )
        for name, mission in self.truth.missions.items():
            landed = self.git.holds(name)
            passed = mission.outcome == "passed" and mission.kind != "run"
            self.require(landed == passed, f"{name} is {mission.outcome}, and landed is {landed}")
        for actor in self.processes.values():
            self.require(actor.view.sync() == self.truth, f"the {actor.name} differs from a replay")
        difference = audit(self.events, self.truth.seq).difference
        self.require(not difference, difference)
