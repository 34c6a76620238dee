"""Hundreds of seeds keep every promise, and a planted bug breaks one."""

from functools import cache

import pytest
from msgspec.structs import replace

from projections.evolve import route_of
from projections.rules.queue import cancellation, is_drained
from tests.simulation.faults import PROCESSES
from tests.simulation.promises import BrokenPromiseError
from tests.simulation.world import simulate

PLANTED = {
    "a verdict outlives a restart": ("projections.folds.missions.require_recheck", lambda _: None),
    "the cap binds only between turns": ("actors.runner.gate.barrier", lambda *_: None),
    "a stale result is believed": (
        "projections.evolve.route_of",
        cache(lambda kind: replace(route_of(kind), is_stale=None)),
    ),
    "a landing does not know its own commit": (
        "events.log.stream.Log.history",
        property(lambda log: log.clock()),
    ),
    "any quotation will do": ("actors.supervisor.mission.judge.is_quoted_from", lambda *_: True),
    "silence is approval": ("actors.supervisor.mission.verification.is_cleared", lambda *_: True),
    "an early approval holds for any work": (
        "projections.mission_checks.Checks.shown_work",
        property(lambda _: ""),
    ),
    "a cancel does not wait": ("actors.supervisor.decide._cancel", lambda _, m: cancellation(m)),
    "an answer reopens nothing": ("actors.supervisor.decide._reopen_if_answered", lambda *_: []),
}


@pytest.mark.parametrize("first", [0, pytest.param(50, marks=pytest.mark.slow)])
def test_every_promise_is_kept(first):
    worlds = [simulate(seed) for seed in range(first, first + 50)]
    seen = {event.type for world in worlds for event in world.events}
    assert {"host_lost", "landing_finished", "trigger_measured", "mission_reopened"} <= seen
    assert {"spec_verified", "test_change_ruled", "verdict_missing"} <= seen
    assert "selected_tests_passed" in seen


def test_a_seed_gives_the_same_history_every_time():
    assert simulate(7).events == simulate(7).events


@pytest.mark.parametrize("bug", PLANTED)
def test_a_planted_bug_is_caught_with_its_seed(bug, monkeypatch):
    monkeypatch.setattr(*PLANTED[bug])
    with pytest.raises(BrokenPromiseError, match="--seed"):
        list(map(simulate, range(400)))


def test_a_reboot_after_every_append_in_turn_still_finishes():
    def rebooting_at(seq):
        def plot(world):
            world.stormy = False
            world.begin()
            while world.truth.seq < seq and not is_drained(world.truth, since=0):
                world.step()
                world.now += 0.2
            for process in PROCESSES:
                world.crash(process)
            world.settle()
            world.check_the_end()

        return simulate(1, plot=plot)

    whole = len(rebooting_at(10_000).events)
    assert whole > 100
    for seq in range(5, whole):
        assert all(mission.ended for mission in rebooting_at(seq).truth.missions.values())
