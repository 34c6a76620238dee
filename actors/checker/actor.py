"""The checker: keeps a job queued or running for every check and landing that the log asks for."""

import contextlib
import threading
import time

from actors.checker.hosts.transfers import HostTransfers
from actors.checker.jobs import Jobs
from actors.checker.landing.improvements import ImprovementCommitter
from actors.runtime.actor import Actor
from actors.runtime.disk_space import full_disk_at, pause_for
from actors.runtime.site import Site
from adapters.rq_workers import Workers
from events.base import Event
from events.checks import CheckRequested, LandingRequested
from events.log.stream import FencedError
from projections.mission import Mission
from projections.rules.landings import batch_of
from projections.state import State
from toolkit.integrity.limits import MEMO
from toolkit.processes.children import Children

REQUEUE_SECONDS = 1.5  # A job can be lost between the queue and a worker.
DISK_SECONDS = 1.0


class Checker(Actor):
    """The actor that runs checks and landings."""

    name = "checker"
    per_host = True

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._children = Children(site.log.workspace, f"{site.host}/{self.name}")
        self._jobs = Jobs(site, self.port, self._children)
        self._courier = HostTransfers(site, self.port, self._jobs.sharing, self._jobs.branches)
        self._amender = ImprovementCommitter(site, self.port)
        self._workers = Workers(site.log, site.host, self._perform)
        # A request is known by its event's number.
        self._asked: dict[int, Mission] = {}  # What the log wants of this host.
        self._queued: dict[int, float] = {}  # When each was last put on the queue.
        self._taken: set[int] = set()  # Those that a worker has begun.
        self._busy: dict[str, threading.Event] = {}  # The end of each mission's job under way.
        self._disks_seen = -DISK_SECONDS

    def start(self) -> None:
        self._children.end_inherited()
        super().start()
        self._workers.reset()

    def stop(self) -> None:
        super().stop()
        self._children.close()

    def react(self, state: State, now: float) -> list[Event]:
        if self.stopping.is_set():
            return []
        self._children.watch_reaper()
        self._amender.attend(state)
        mine = [
            mission for mission in state.live_missions() if mission.lease.host == self.site.host
        ]
        at_work = {m.id for m in mine if m.lease.slot is not None} | self._busy.keys()
        self._jobs.trees.close_all_but(at_work)
        self._jobs.held.drop_all_but(at_work)
        if not at_work:
            MEMO.clear()
        if self.site.remote or len(state.hosts) > 1:
            self._courier.start()
        self._asked = {
            mission.effect.pending.seq: mission
            for mission in state.live_missions()
            if mission.effect.pending and self._is_mine(state, mission)
        }
        self._taken &= self._asked.keys()
        self._queued = {seq: at for seq, at in self._queued.items() if seq in self._asked}
        jobs = len({m.id for m in self._asked.values()} | self._busy.keys())
        waiting = sum(bool(m.checks.preview) for m in self._asked.values())  # For their last job.
        self._workers.keep(max(1, jobs + waiting))
        for seq in sorted(self._asked.keys() - self._taken):
            if time.monotonic() - self._queued.get(seq, -REQUEUE_SECONDS) >= REQUEUE_SECONDS:
                self._queued[seq] = time.monotonic()
                self._workers.enqueue(seq)
        return self._watch_disks(state)

    def _watch_disks(self, state: State) -> list[Event]:
        if not self._jobs.sharing.at_home or time.monotonic() - self._disks_seen < DISK_SECONDS:
            return []
        self._disks_seen = time.monotonic()
        return pause_for(full_disk_at(self.site), state.paused, self.title)

    def _is_mine(self, state: State, mission: Mission) -> bool:
        """Whether this host does the step.

        A check runs where the tree is, and a landing on the home host. A batch is one job.
        """
        if isinstance(step := mission.effect.pending, LandingRequested):
            return self._jobs.sharing.at_home and batch_of(state, step)[0] is mission
        held = mission.lease.host == self.site.host and state.is_active(mission)
        return held and isinstance(mission.effect.pending, CheckRequested)

    def _perform(self, seq: int) -> None:
        if not (mission := self._take(seq)):
            return
        assert isinstance(mission.effect.pending, CheckRequested | LandingRequested)
        answered = True
        try:
            with contextlib.suppress(FencedError):
                answered = self._jobs.perform(mission, mission.effect.pending)
        finally:
            MEMO.trim()
            with self.view.lock:
                self._busy.pop(mission.id).set()
                if not answered:  # A stop and a resume may both come before the next `react`.
                    self._taken.discard(seq)

    def _take(self, seq: int) -> Mission | None:
        """A copy of the mission, unless its request is out of date or another worker has it."""
        with self.view.lock:
            if seq in self._taken:
                return None
            self._taken.add(seq)  # Or it would be queued again, and hold up a worker each time.
        while True:
            with self.view.lock:
                mission = self._asked.get(seq)
                if not (mission and mission.effect.pending) or mission.effect.pending.seq != seq:
                    self._taken.discard(seq)
                    return None
                if not (last_job := self._busy.get(mission.id)):
                    self._busy[mission.id] = threading.Event()
                    return mission.copy()
            last_job.wait()
