"""The runner: keeps exactly the turns running that the log says should be."""

import contextlib
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

from actors.runner.sessions import MissionSessions
from actors.runtime.actor import LEASE_SECONDS, Actor, describe_failure
from actors.runtime.git.trees import is_here
from actors.runtime.host_settings import localised
from actors.runtime.site import Site
from adapters.agents.claude.sandbox.mount_points import remove_mount_points
from adapters.agents.drivers import driver_of
from adapters.agents.protocol import TurnResult
from events.base import Event
from events.log.stream import FencedError
from events.system import ActorFailed
from events.turns import TurnEnded, TurnRequested
from projections.mission import Mission
from projections.rules.barriers import unmetered
from projections.state import State
from toolkit.processes.awake import StayAwake
from toolkit.processes.children import RUN_MODULE, Children

STOP_SECONDS = 4.0


class TurnThread:
    """One mission's agent sessions, and the thread that runs their turns."""

    def __init__(self, sessions: MissionSessions) -> None:
        self.sessions = sessions
        self.thread = ThreadPoolExecutor(1, "turn")
        self.taken = 0  # The latest request that it was given.

    def leave(self) -> Future[None]:
        closed = self.thread.submit(self.sessions.close)
        self.thread.shutdown(wait=False)
        return closed


class Runner(Actor):
    name = "runner"
    per_host = True

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        tidy = [*RUN_MODULE, remove_mount_points.__module__, str(site.root)]
        self._children = Children(site.log.workspace, f"{site.host}/{self.name}", tidy)
        self._awake = StayAwake(site.environment)
        self._turn_threads: dict[str, TurnThread] = {}
        self._leaving: list[Future[None]] = []
        self._clearing = threading.Lock()
        self._cut_off = threading.Event()
        self._in_touch = time.monotonic()

    def start(self) -> None:
        self._children.end_inherited()
        super().start()
        threading.Thread(target=self._watch_lease, daemon=True).start()

    def stop(self) -> None:
        """End all turns by interrupting them, so that their cost is reported."""
        super().stop()
        self._clear_seats(but=set())
        wait(self._leaving, STOP_SECONDS)
        self._children.close()
        self._awake.set(working=False)

    def react(self, state: State, now: float) -> list[Event]:
        self._in_touch = time.monotonic()
        self._cut_off.clear()
        if self.stopping.is_set():
            return []
        self._children.watch_reaper()
        mine = [m for m in state.live_missions() if m.lease.host == self.site.host]
        active = {m.id for m in mine if state.is_active(m) and m.lease.slot is not None}
        self._awake.set(working=bool(active))
        self._clear_seats(but=active | {m.id for m in mine if m.turn})
        if self.site.host not in state.hosts:  # It was taken for dead, and is back.
            return [self.greeting]
        for mission in mine:
            request, turn_thread = mission.turn, self._turn_threads.get(mission.id)
            if not turn_thread and mission.id in active and _can_warm_up(mission):
                self._warm_up(state, mission)
            if not request or (turn_thread and turn_thread.taken == request.seq):
                continue
            step = (mission.id, request.step, request.epoch)
            if (
                mission.effect.turn_live
            ):  # Started by an earlier process, whose reaper has ended it.
                if request.role == "worker":  # During any other turn, they may be a check's.
                    remove_mount_points(self.site.tree(mission))
                return [*unmetered(mission), TurnEnded(*step, "lost", "Automata was stopped")]
            if mission.id not in active:
                continue
            if not is_here(self.site, mission):  # A check follows, and makes the worktree.
                return [TurnEnded(*step, "lost", "its worktree is not on this host yet")]
            self._begin(state, mission, request)
        return []

    def _clear_seats(self, but: set[str]) -> None:
        with self._clearing:  # `stop` comes from another thread.
            self._leaving = [closing for closing in self._leaving if not closing.done()]
            self._leaving += [
                self._turn_threads.pop(name).leave() for name in set(self._turn_threads) - but
            ]

    def _begin(self, state: State, mission: Mission, request: TurnRequested) -> None:
        turn_thread = self._turn_thread(mission)
        turn_thread.taken = request.seq
        turn_thread.thread.submit(
            self._perform, turn_thread.sessions, self._local_copy(state, mission), request
        )

    def _warm_up(self, state: State, mission: Mission) -> None:
        turn_thread = self._turn_thread(mission)
        turn_thread.thread.submit(turn_thread.sessions.warm_up, self._local_copy(state, mission))

    def _turn_thread(self, mission: Mission) -> TurnThread:
        if mission.id not in self._turn_threads:
            self._turn_threads[mission.id] = TurnThread(
                MissionSessions(self.site, self.port, self._children, self._cut_off)
            )
        return self._turn_threads[mission.id]

    def _local_copy(self, state: State, mission: Mission) -> Mission:
        own, at_home = mission.copy(), self.site.is_home(state)
        own.settings = localised(mission.settings, self.site.environment, at_home=at_home)
        return own

    def _perform(self, sessions: MissionSessions, mission: Mission, request: TurnRequested) -> None:
        try:
            sessions.perform(mission, request)
        except FencedError:
            sessions.close()
        except Exception as error:  # noqa: BLE001 - the turn must end, whatever went wrong
            failure = describe_failure(error)
            with contextlib.suppress(Exception):
                sessions.close()
            with contextlib.suppress(FencedError):
                self.writer.commit([ActorFailed(request.seq, failure)])
                sessions.conclude(
                    request, TurnResult("lost", failure, killed=True), fault="internal"
                )

    def _watch_lease(self) -> None:
        """Stop this host's agents when it has been out of touch with the log for too long.

        Out of touch with the log, this host must stop before another takes its missions.
        """
        while not self.stopping.wait(1):
            if time.monotonic() - self._in_touch > LEASE_SECONDS / 2 and not self._cut_off.is_set():
                self._cut_off.set()
                self._children.end_all()


def _can_warm_up(mission: Mission) -> bool:
    """Whether the agent can be started while the baseline runs.

    A worktree is made by the first check, so only the owner's own tree is there this early.
    """
    awaits_baseline = mission.kind == "run" and not mission.checks.baseline
    return awaits_baseline and driver_of(mission.settings.agent).starts_early
