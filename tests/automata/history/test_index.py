"""The log's index and the packed missions change no answer, only how much is read."""

import random

import pytest

from actors.runtime.views.snapshots import decode_state, encode_state
from actors.runtime.views.view import View
from automata.dashboard.pages import Pages
from automata.history import causes
from automata.history.indexed_log import IndexedLog, Spool
from automata.history.record import Exported
from events.base import mission_of
from events.causes.requests import FailuresInARow
from events.owner import (
    FleetPaused,
    FleetResumed,
    MissionReverted,
    RequestAnswered,
    RequestOpened,
)
from projections.evolve import evolve, replayed
from projections.state import State
from projections.text.digest import digest_of
from tests.automata.history.simulation import Script, Simulation, random_script


def eventful(seed):
    """Missions side by side and after each other, under pauses, requests and answers."""
    rng = random.Random(seed)
    fleet = Simulation(workers=3, budget_usd=4.0)
    for _ in range(25):
        earlier = rng.sample(list(fleet.state.missions), min(len(fleet.state.missions), 1))
        fleet.queue(random_script(rng), depends_on=tuple(earlier) if rng.random() < 0.3 else ())
        if rng.random() < (0.7 if fleet.state.paused else 0.3):
            fleet.add("cli", FleetResumed() if fleet.state.paused else FleetPaused())
        if rng.random() < 0.2:
            held = RequestOpened(fleet.state.next_id("R"), "failures", FailuresInARow(()))
            fleet.add("supervisor", held)
        end = len(fleet.events) + rng.randrange(150)
        fleet.run(lambda end=end: len(fleet.events) >= end)
        for request in [each for each in fleet.state.requests if rng.random() < 0.6]:
            fleet.add("cli", RequestAnswered(request, "Go on", approved=True))
    return fleet


@pytest.mark.parametrize("seed", range(3))
def test_a_chain_from_the_index_is_the_one_that_the_whole_log_gives(seed):
    fleet = eventful(seed)
    log = IndexedLog.holding(fleet.events)
    for name, last in {mission_of(e): e for e in fleet.events if mission_of(e)}.items():
        assert causes.chain(log, last) == causes._mission_chain(fleet.events[: last.seq], last)
        until = last.seq - 1
        own = [event for event in fleet.events[:until] if mission_of(event) == name]
        assert list(log.about([name], until)) == own


def test_packing_at_any_moment_leaves_the_state_as_a_replay_gives_it():
    fleet, rng, state = eventful(0), random.Random(0), State()
    passed = next(m.id for m in fleet.state.missions.values() if m.outcome == "passed")
    fleet.add("cli", MissionReverted(passed, "abc"))
    for event in fleet.events:
        if rng.random() < 0.02 or event is fleet.events[-1]:
            state.pack()
            state = decode_state(encode_state(state))
        evolve(state, event)
    state.pack()
    assert passed not in state.missions.unpacked
    assert state.missions.read(passed).delivery.reverted
    assert digest_of(state, 0, now=0, running=True) == digest_of(
        fleet.state, 0, now=0, running=True
    )
    assert state == replayed(fleet.events)
    assert list(state.missions) == list(fleet.state.missions)


@pytest.fixture(scope="module")
def long_history():
    fleet = Simulation(plan=False, trigger=False)
    while len(fleet.events) < 3000:
        fleet.queue(Script("a"))
        fleet.run()
    return fleet


@pytest.fixture
def events_read(monkeypatch):
    counts, read = [], Spool.read

    def counting(*arguments, **options):
        counts.append(len(events := read(*arguments, **options)))
        return events

    monkeypatch.setattr(Spool, "read", counting)
    return counts


def test_why_reads_only_its_part_of_the_log_after_a_snapshot(long_history, tmp_path, events_read):
    spool = Spool(long_history.events)
    IndexedLog(View(spool, tmp_path)).head()
    events_read.clear()
    view, ended = View(spool, tmp_path), long_history.state.missions["M-020"].ended
    assert causes.chain(IndexedLog(view), ended)[-1].seq == ended.seq
    assert sum(events_read) < 400
    assert list(view.state.missions.unpacked) == ["M-020"]


def test_a_missions_page_reads_only_its_part_of_the_log(long_history, tmp_path, events_read):
    pages = Pages(Exported(long_history.write(tmp_path / "log")))
    pages.pulse()
    events_read.clear()
    assert pages.mission(None, "M-020")["chapters"]
    assert sum(events_read) < 200
