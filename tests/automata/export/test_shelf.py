"""A long history: old missions leave memory, and nothing can tell."""

import gc
import random

import pytest
from fakeredis import FakeRedis

from actors.runtime.views.snapshots import AT_HAND
from actors.runtime.views.view import View
from events.log.servers.client import ClientServer
from events.log.stream import Log
from events.missions import MissionEnded
from events.opinions import TriggerMeasured
from events.owner import MissionQueued, MissionResumed, MissionReverted
from events.settings import Settings
from events.turns import Spent
from projections.evolve import replayed
from projections.mission import Mission
from projections.recent import recent_missions

MISSIONS = 3 * AT_HAND


def opinion(name):
    return TriggerMeasured(name, (), "low", ("a shelved file",), (), 0, 0.1, (), None)


@pytest.fixture
def log():
    """The first mission is still queued, the second can be resumed, and the rest passed."""
    log, events = Log(ClientServer(FakeRedis(protocol=2)), "0123456789ab").open(), []
    for number in range(1, MISSIONS + 1):
        events.append(MissionQueued(f"M-{number:03}", "a shelved goal", Settings()))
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


def test_only_the_latest_and_the_live_missions_stay_in_memory(log, tmp_path):
    view = saved(log, tmp_path)
    shown, omitted = recent_missions(view.state, 2)
    assert ([mission.id for mission in shown], omitted) == (["M-001", "M-599", "M-600"], 597)
    assert len(list(view.state.listed_missions())) == MISSIONS
    assert next(reversed(view.state.missions.values())).id == "M-600"
    held = [found for found in gc.get_objects() if isinstance(found, Mission)]
    assert sum(mission.queued.goal == "a shelved goal" for mission in held) == AT_HAND + 1
    triggers = view.state.effectiveness.triggers
    assert [trigger.mission for trigger in triggers[:2]] == ["M-001", "M-002"]
    assert sum(not isinstance(entry, int) for entry in triggers.entries) == AT_HAND


def test_a_shelved_state_equals_a_replay_through_changes_restarts_and_deletion(log, tmp_path):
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
    for bad in (b"", good[:-1], good.replace(b"shelved", b"shelled", 1), bytes(len(good))):
        path.write_bytes(bad)
        assert View(log, tmp_path).state.seq == 0
