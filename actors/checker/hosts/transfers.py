"""Background transfers, so that the home host has everything and the others what they need."""

import contextlib
import threading
from collections.abc import Callable
from functools import partial

from actors.checker.cancellation import WithdrawnError
from actors.checker.hosts.sharing import Sharing, results_needed, sent_for
from actors.runtime.actor import describe_failure
from actors.runtime.blob_exchange import BlobExchange
from actors.runtime.git import worktrees
from actors.runtime.git.bases import starting_commit
from actors.runtime.git.remote import unconfigured
from actors.runtime.git.trees import ONTO, is_arriving, open_root
from actors.runtime.port import LogPort
from actors.runtime.site import Site
from events.checks import CheckRequested
from events.hosts import MissionSent
from events.log.stream import FencedError
from events.system import ActorFailed
from projections.mission import Mission
from toolkit.errors import SetupError
from toolkit.files import write_whole

BRISK_SECONDS, EASY_SECONDS = 0.1, 1.0


class HostTransfers:
    def __init__(
        self, site: Site, port: LogPort, sharing: Sharing, branches: threading.Lock
    ) -> None:
        self._port, self._sharing, self._branches = port, sharing, branches
        self._site, self._blobs = site, BlobExchange(site.log)
        self._started = False
        self._collected: dict[str, str] = {}  # Mission -> the checkpoint that has been fetched.
        self._untidy: set[str] = set()  # Worktrees that hold more than landed, and so stay.

    def start(self) -> None:
        """A thread for each duty, since any may wait long for the remote."""
        if self._started:
            return
        self._started = True
        duties = {
            self._send_missions: BRISK_SECONDS,
            self._exchange_blobs: EASY_SECONDS,
            self._collect: EASY_SECONDS,
            self._tidy: EASY_SECONDS,
        }
        for duty, seconds in duties.items():
            threading.Thread(target=self._repeat, args=(duty, seconds), daemon=True).start()

    def _repeat(self, duty: Callable[[], None], seconds: float) -> None:
        complaint = ""
        with contextlib.suppress(WithdrawnError, FencedError):
            while not self._port.stops_within(seconds):
                try:
                    duty()
                except (WithdrawnError, FencedError):
                    raise
                except Exception as error:  # noqa: BLE001 - recorded once, and tried again
                    told, complaint = complaint, describe_failure(error)
                    if complaint != told and self._serving():
                        failure = ActorFailed(self._port.state.seq, complaint)
                        self._port.emit(failure)

    def _serving(self) -> bool:
        return not self._port.stopping

    def _away(self) -> list[Mission]:
        """For the home host: the missions that other hosts hold."""
        with self._port.reading() as state:
            live = state.live_missions() if self._sharing.at_home else []
            return [m.copy() for m in live if m.lease.host not in ("", self._site.host)]

    def _send_missions(self) -> None:
        """Only the home host knows the land branch, with the owner's latest commits in it."""
        leaving = [
            (mission, request)
            for mission in self._away()
            if isinstance(request := mission.effect.pending, CheckRequested)
            if is_arriving(mission) and not sent_for(mission, request)
        ]
        if not leaving:
            return
        try:
            if not self._site.remote:
                raise SetupError(unconfigured(self._site.host))
            self._sharing.fetch((m.id for m, _ in leaving if m.checks.last), self._serving)
            sent = [self._mark_start(mission, request) for mission, request in leaving]
            self._sharing.push((mission.id for mission, _ in leaving), self._serving)
        except SetupError as error:
            sent = [MissionSent(m.id, r.step, r.epoch, error=str(error)) for m, r in leaving]
        for (_, request), event in zip(leaving, sent, strict=True):
            self._port.emit(event, cause=request.seq)
        self._port.latest()  # So that none is sent twice.

    def _mark_start(self, mission: Mission, request: CheckRequested) -> MissionSent:
        main, start = open_root(self._site), mission.delivery.onto
        sent = partial(MissionSent, mission.id, request.step, request.epoch)
        try:
            if not mission.checks.last:
                missions = self._port.state.missions
                start = starting_commit(self._site, main, mission, missions, self._branches)
            main.run("update-ref", self._site.ref(mission.id, f"{request.step}{ONTO}"), start)
        except SetupError as error:
            return sent(error=str(error))
        return sent(onto=start)

    def _exchange_blobs(self) -> None:
        """Store what other hosts have sent, and leave on the server only what they need."""
        if not self._sharing.at_home:
            return
        there = self._blobs.names()
        needed = {name for mission in self._away() for name in results_needed(mission)}
        for name in there:
            path = self._site.blob(name)
            if not path.exists() and (data := self._blobs.get(name)) is not None:
                write_whole(path, data)
            if name not in needed:
                self._blobs.drop(name)
        for name in needed - there:
            if self._site.blob(name).exists():
                self._blobs.put(name, self._site.blob(name).read_bytes())

    def _collect(self) -> None:
        """For `mission diff` and `export`. A mission that has just ended is fetched once more."""
        away, missions = {m.id for m in self._away()}, self._port.state.missions
        latest = {name: missions[name].checks.checkpoint for name in away | self._collected.keys()}
        new = [name for name, commit in latest.items() if commit != self._collected.get(name, "")]
        if new and self._site.remote:
            self._sharing.fetch(new, self._serving)
        self._collected = {name: latest[name] for name in away}

    def _tidy(self) -> None:
        """Remove the worktrees whose work another host has landed."""
        missions = self._port.state.missions
        for note in (self._site.state_dir / "worktrees").glob("*.onto"):
            mission = missions.get(note.stem)
            if mission and mission.delivery.landed and mission.id not in self._untidy:
                with self._branches:
                    if not worktrees.remove(self._site, open_root(self._site), mission):
                        self._untidy.add(mission.id)
