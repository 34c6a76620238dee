"""Snapshots: a view that starts from one cannot tell."""

import random

import pytest
from fakeredis import FakeRedis

from actors.runtime.views.view import View
from events.log.servers.client import ClientServer
from events.log.stream import Log
from events.missions import MissionEnded
from events.opinions import TriggerMeasured
from events.owner import MissionQueued, MissionResumed, MissionReverted
from events.settings import Settings
from events.turns import Spent
from projections.evolve import replayed

MISSIONS = 20


def opinion(name):
    return TriggerMeasured(name, (), "low", ("a saved file",), (), 0, 0.1, (), None)


@pytest.fixture
def log():
    """The first mission is still queued, the second can be resumed, and the rest passed."""
    log, events = Log(ClientServer(FakeRedis(protocol=2)), "0123456789ab").open(), []
    for number in range(1, MISSIONS + 1):
        events.append(MissionQueued(f"M-{number:03}", "a saved goal", Settings()))
        events.append(opinion(f"M-{number:03}"))
        if number > 1:
            events.append(MissionEnded(f"M-{number:03}", "passed" if number > 2 else "failed", ""))
    log.writer("cli").commit(events)
    return log


def saved(log, folder):
    view = View(log, folder)
    view.sync()
    view.save_if_due(1)
    return view


def test_a_saved_state_equals_a_replay_through_changes_restarts_and_deletion(log, tmp_path):
    chance, view = random.Random(3), saved(log, tmp_path)
    log.writer("cli").commit([MissionResumed("M-002", Settings(max_loops=3))])
    for _ in range(40):
        name = f"M-{chance.randint(1, MISSIONS):03}"
        change = chance.choice(
            [MissionReverted(name, "c"), Spent(name, 1.0, "worker"), opinion(name)]
        )
        log.writer("cli").commit([change])
        view.sync()
        match chance.randrange(4):
            case 0:
                view.save_if_due(1)
            case 1:
                view = saved(log, tmp_path)
            case 2:
                for path in tmp_path.iterdir():
                    path.unlink()
    whole = replayed(log.events())
    assert list(view.state.missions.values()) == list(whole.missions.values())
    assert view.state == whole


def test_damage_anywhere_in_a_snapshot_only_costs_a_replay(log, tmp_path):
    saved(log, tmp_path)
    (path,) = tmp_path.iterdir()
    good = path.read_bytes()
    assert View(log, tmp_path).state.seq == log.head()
    for bad in (b"", good[:-1], good.replace(b"saved", b"sawed", 1), bytes(len(good))):
        path.write_bytes(bad)
        assert View(log, tmp_path).state.seq == 0
