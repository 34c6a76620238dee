"""Which locks count as a dead command's, and when they go. The clock is the test's own."""

import fcntl
import os
from types import SimpleNamespace

import msgspec
import pytest

from tests.support.project import wait_for
from toolkit.git import stale_locks
from toolkit.git.stale_locks import RECORD, CommandRecord, clear_stale_locks, recorded

BEGAN, SEEN = 1000.0, 1001.0
CHECKOUT = "worktrees/M-001"


class Clock:
    def __init__(self):
        self.now, self.meanwhile = SEEN, []

    def sleep(self, seconds):
        self.now += seconds
        while self.meanwhile:
            self.meanwhile.pop()()


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    fake = SimpleNamespace(time=lambda: clock.now, monotonic=lambda: clock.now, sleep=clock.sleep)
    monkeypatch.setattr(stale_locks, "time", fake)
    return clock


def made(path, when, content=b""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    os.utime(path, (when, when))
    return path


@pytest.fixture
def record(tmp_path):
    """Of a `reset` that was killed in a mission's worktree."""
    content = msgspec.json.encode(CommandRecord(BEGAN, CHECKOUT, ["reset", "--mixed"]))
    return made(tmp_path / f"{RECORD}x", SEEN, content)


@pytest.mark.parametrize(
    ("name", "when", "goes_after"),
    [
        ("HEAD.lock", BEGAN - 1, None),
        ("HEAD.lock", SEEN, 1),
        ("HEAD.lock", SEEN + 0.5, 30),
        ("HEAD.lock", SEEN + 29, 30),
        ("HEAD.lock", SEEN + 31, None),
        ("index.lock", SEEN + 0.1, 1),
        ("index.lock", SEEN + 0.5, None),
    ],
)
def test_a_lock_that_is_less_surely_ours_must_stand_longer(record, clock, name, when, goes_after):
    lock, clock.now = made(record.parent / CHECKOUT / name, when), when
    clear_stale_locks(record.parent)
    assert (lock.exists(), record.exists()) == (goes_after is None, False)
    assert clock.now - when == pytest.approx(goes_after or 0, abs=0.1)


def test_locks_that_are_dated_in_the_future_are_waited_for_together(record, clock):
    locks = [made(record.parent / f"refs/automata/{number}.lock", SEEN) for number in range(9)]
    clock.now = 0
    clear_stale_locks(record.parent)
    assert not any(lock.exists() for lock in locks)
    assert clock.now == pytest.approx(1, abs=0.1)


def test_a_lock_that_a_living_git_takes_anew_meanwhile_is_left(record, clock):
    lock = made(record.parent / "packed-refs.lock", SEEN)
    clock.meanwhile.append(lambda: made(lock, SEEN + 0.01))
    clear_stale_locks(record.parent)
    assert lock.exists()


def test_a_second_caller_does_not_go_on_before_the_locks_are_gone(record, clock):
    lock, left = made(record.parent / "packed-refs.lock", SEEN), []

    def second_caller():
        clear_stale_locks(record.parent)
        left.append(lock.exists())

    clock.meanwhile.append(second_caller)
    clear_stale_locks(record.parent)
    assert left == [False]


def test_a_command_that_ends_well_just_as_it_is_looked_at_is_not_dead(record, clock, monkeypatch):
    lock = made(record.parent / "packed-refs.lock", SEEN)
    monkeypatch.setattr(fcntl, "flock", lambda *_: record.unlink(missing_ok=True))
    clear_stale_locks(record.parent)
    assert lock.exists()


@pytest.mark.parametrize(("age", "is_kept"), [(1, True), (31, False)])
def test_a_record_that_is_not_yet_written_is_given_time(tmp_path, clock, age, is_kept):
    record = made(tmp_path / f"{RECORD}x", clock.now - age)
    clear_stale_locks(tmp_path)
    assert record.exists() == is_kept


def test_a_running_command_keeps_its_locks_and_shows_that_it_lives(tmp_path):
    with recorded(tmp_path, ["branch", "fresh"]):
        (record,) = tmp_path.glob(f"{RECORD}*")
        (tmp_path / "config.lock").touch()
        clear_stale_locks(tmp_path)
        assert (tmp_path / "config.lock").exists()
        os.utime(record, (BEGAN, BEGAN))
        wait_for(lambda: record.stat().st_mtime != BEGAN, 30)
    assert not record.exists()
