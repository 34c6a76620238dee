"""A checker's dealings with other hosts. They wait out a remote that is down."""

import time
from collections.abc import Callable, Iterable
from functools import partial

from actors.checker.cancellation import Wanted, pause
from actors.runtime.blob_exchange import BlobExchange
from actors.runtime.git.remote import Remote
from actors.runtime.git.trees import open_root
from actors.runtime.port import LogPort
from actors.runtime.site import Site
from events.causes.news import RemoteAwaited
from events.check_results import TreeResult
from events.checks import CheckRequested
from events.hosts import MissionSent
from events.owner import Announced
from projections.mission import Mission
from toolkit.errors import SetupError
from toolkit.files import write_whole
from toolkit.git.command import GitError

POLL_SECONDS = 0.1
RETRY_SECONDS_MAX = 30.0
QUIET_SECONDS = 20.0  # Shorter trouble is not worth the owner's attention.
BLOB_SECONDS = 60.0


def results_needed(mission: Mission) -> set[str]:
    """The stored files that every check of the mission reads."""
    return {
        check.results
        for check in (mission.checks.baseline, mission.checks.plan)
        if check and check.results
    }


def sent_for(mission: Mission, request: CheckRequested) -> MissionSent | None:
    sent = mission.effect.sent
    return sent if sent and (sent.step, sent.epoch) == (request.step, request.epoch) else None


class Sharing:
    """Pushes and fetches a mission's commits and stored files."""

    def __init__(self, site: Site, port: LogPort) -> None:
        self._site, self._port = site, port
        self._blobs = BlobExchange(site.log)
        self._told = False

    @property
    def at_home(self) -> bool:
        return self._site.is_home(self._port.state)

    def push(self, missions: Iterable[str], wanted: Wanted) -> None:
        self._persist(partial(self._remote().push, list(missions)), wanted)

    def fetch(self, missions: Iterable[str], wanted: Wanted) -> None:
        self._persist(partial(self._remote().fetch, list(missions)), wanted)

    def await_start(self, request: CheckRequested, wanted: Wanted) -> str:
        """Until the home host has pushed what a mission needs here. Returns its base commit."""
        while not (sent := sent_for(self._port.state.missions[request.mission], request)):
            pause(POLL_SECONDS, wanted)
        if sent.error:
            raise SetupError(sent.error)
        return sent.onto

    def bring_results(self, mission: Mission, wanted: Wanted, *later: TreeResult) -> None:
        """Waits for the results from before the work, and for those of any `later` checks."""
        deadline = time.monotonic() + BLOB_SECONDS
        for name in results_needed(mission) | {check.results for check in later if check.results}:
            while not (path := self._site.blob(name)).exists():
                if (data := self._blobs.get(name)) is not None:
                    write_whole(path, data)
                elif self._site.remote and time.monotonic() < deadline:
                    pause(POLL_SECONDS, wanted)
                else:
                    raise SetupError(
                        f"The first test results of {mission.id} are not on this host. Import an "
                        "export that holds the stored files, or cancel it and ask again."
                    )

    def _remote(self) -> Remote:
        return Remote(self._site, open_root(self._site))

    def _persist(self, transfer: Callable[[], None], wanted: Wanted) -> None:
        began, delay = time.monotonic(), POLL_SECONDS
        while True:
            try:
                transfer()
            except GitError as error:
                if time.monotonic() - began > QUIET_SECONDS and not self._told:
                    self._told = True
                    news = RemoteAwaited(self._site.host, str(error)[:1000])
                    self._port.emit(Announced(news))
                pause(delay, wanted)
                delay = min(delay * 2, RETRY_SECONDS_MAX)
            else:
                self._told = False
                return
