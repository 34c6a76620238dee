"""The six actors as threads of this process."""

import threading

from actors.loop import Actor, describe_failure
from automata.fleet.roster import NAMES, make_actor
from automata.workspace import Opened
from events.errors import SetupError
from events.settings import Settings


class Hosted:
    def __init__(self, opened: Opened, settings: Settings) -> None:
        self._opened = opened
        self._actors = [make_actor(name, opened.site, settings, standing=False) for name in NAMES]
        self._failure = ""
        for actor in self._actors:
            actor.start()

    def serve(self) -> None:
        self._opened.connection.patient = True
        for actor in self._actors:
            threading.Thread(target=self._serve, args=[actor], name=actor.name, daemon=True).start()

    def require_health(self) -> None:
        if self._failure:
            raise SetupError(f"{self._failure}. Run the same command to resume.")

    def stop(self) -> None:
        self._opened.connection.patient = False
        for actor in self._actors:
            actor.stopping.set()
        for actor in self._actors:
            actor.stop()

    def _serve(self, actor: Actor) -> None:
        try:
            actor.serve()
        except Exception as error:  # noqa: BLE001 - the main thread reports it
            self._failure = f"The {actor.name} stopped: {describe_failure(error)}"
