"""The six actors as threads of this process."""

import gc
import threading

from actors.runtime.actor import Actor, describe_failure
from automata.fleet.roster import FIRST, LAST, make_actor
from automata.workspace import Opened
from events.log.errors import LogLostError
from events.settings import Settings
from toolkit.errors import SetupError


class ActorThreads:
    def __init__(self, opened: Opened, settings: Settings) -> None:
        self._opened, self._settings = opened, settings
        self._failure = ""
        self._actors = [self._make(name) for name in FIRST]
        for actor in self._actors:
            actor.start()

    def serve(self) -> None:
        self._opened.connection.patient = True
        for actor in self._actors:
            self._give_thread(actor)
        self._actors.append(last := self._make(LAST))
        last.start()
        self._give_thread(last)

    def require_health(self) -> None:
        if self._failure:
            raise SetupError(self._failure)

    def stop(self) -> None:
        self._opened.connection.patient = False
        for actor in self._actors:
            actor.stopping.set()
        for actor in self._actors:
            actor.stop()

    def _make(self, name: str) -> Actor:
        gc.freeze()  # What has been imported stays, so a collection would only cost time.
        return make_actor(name, self._opened.site, self._settings, standing=False)

    def _give_thread(self, actor: Actor) -> None:
        threading.Thread(target=self._serve, args=[actor], name=actor.name, daemon=True).start()

    def _serve(self, actor: Actor) -> None:
        try:
            actor.serve()
        except LogLostError as error:
            self._failure = str(error)
        except Exception as error:  # noqa: BLE001 - the main thread reports it
            stopped = f"The {actor.name} stopped: {describe_failure(error)}"
            self._failure = f"{stopped}. Run the same command to resume."
