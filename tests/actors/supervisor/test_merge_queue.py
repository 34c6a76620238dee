"""Which missions land together, how a red batch is halved, and how long the queue waits."""

import random

import pytest

from events.checks import CheckRequested, LandingFinished, LandingRequested
from events.turns import TurnEnded
from tests.support.checks import checked
from tests.support.paper_fleet import Paper


class Queue:
    """Missions whose first full check is under way, behind one that is landing."""

    def __init__(self, size, suite=0.0):
        self.fleet, self.suite, self.runs = Paper(workers=size + 1, max_loops=2), suite, 0
        names = [self.fleet.queue() for _ in range(size + 1)]
        self.head, *self.missions = (self.fleet.state.missions[name] for name in names)
        for mission in (self.head, *self.missions):
            self.check(mission)
            self.fleet.tell(TurnEnded(*self.step(mission), "completed"), actor="runner@home")
        self.check(self.head)

    def step(self, mission):
        return mission.id, mission.effect.step, mission.lease.epoch

    def check(self, mission, green=True):
        found = {"exit_code": int(not green), "delivered": "t", "seconds": self.suite}
        result = checked(*self.step(mission), mission.effect.pending.kind, green, **found)
        self.fleet.tell(result, actor="checker@home")

    @property
    def landing(self):
        return [m for m in self.fleet.running if isinstance(m.effect.pending, LandingRequested)]

    def finish(self, result, **details):
        ends = [LandingFinished(*self.step(m), result, commit="c", **details) for m in self.landing]
        self.fleet.tell(*ends, actor="checker@home")

    def all_ready(self):
        for mission in self.missions:
            self.check(mission)
        self.finish("landed")
        return self

    def drain(self, culprits):
        while members := self.landing:
            self.runs += 1
            is_red = any(mission.id in culprits for mission in members)
            if len(members) > 1:
                self.finish("red" if is_red else "landed")
                continue
            self.finish("merged")
            self.check(members[0], green=not is_red)
            if not is_red:
                self.finish("landed")


@pytest.mark.parametrize("seed", range(12))
def test_halving_lands_all_but_the_culprits_in_few_runs(seed):
    chance = random.Random(seed)
    queue = Queue(chance.randint(2, 16)).all_ready()
    culprits = {mission.id for mission in chance.sample(queue.missions, seed % 3)}
    queue.drain(culprits)
    assert {m.id for m in queue.missions if m.outcome != "passed"} == culprits
    assert {m.id for m in queue.missions if m.being_worked_on} == culprits
    assert queue.runs <= 1 + len(culprits) * (len(queue.missions).bit_length() + 2)


def test_work_that_was_checked_on_the_tip_waits_for_nobody():
    queue = Queue(2, suite=60)
    assert queue.landing == [queue.head]


def test_the_queue_waits_for_a_mission_that_is_being_checked():
    queue = Queue(2, suite=60)
    queue.finish("landed")
    queue.check(queue.missions[0])
    assert not queue.landing
    queue.check(queue.missions[1])
    assert queue.landing == queue.missions


@pytest.mark.parametrize(("suite", "wait"), [(4, 2), (600, 20)])
def test_the_wait_is_short(suite, wait):
    queue = Queue(2, suite)
    queue.finish("landed")
    queue.check(queue.missions[0])
    for now, landing in ((wait - 0.1, []), (wait, queue.missions[:1])):
        queue.fleet.now = now
        queue.fleet.tell()
        assert queue.landing == landing


def test_nobody_waits_for_the_check_of_a_conflict():
    queue = Queue(2)
    for mission in queue.missions:
        queue.check(mission)
    queue.finish("merged", conflicts=("a.py",))
    assert isinstance(queue.head.effect.pending, CheckRequested)
    assert [mission.id for mission in queue.landing] == [queue.missions[0].id]
