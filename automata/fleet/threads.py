"""The six actors as threads of this process."""

import threading

from actors.loop import Actor, describe_failure
from automata.fleet.roster import NAMES, make_actor
from automata.workspace import Opened
from events.errors import SetupError
from events.settings import Settings


class Hosted:
    def __init__(self, opened: Opened, settings: Settings) -> None:
        self._opened, self._settings = opened, settings
        self._failure = ""
        self._actors = [self._make(name) for name in NAMES if name != "checker"]
        for actor in self._actors:
            actor.start()

    def serve(self) -> None:
        self._opened.connection.patient = True
        for actor in self._actors:
            self._give_thread(actor)
        # The slowest to import comes last, while the runner is already starting the agent.
        self._actors.append(checker := self._make("checker"))
        checker.start()
        self._give_thread(checker)

    def require_health(self) -> None:
        if self._failure:
            raise SetupError(f"{self._failure}. Run the same command to resume.")

    def stop(self) -> None:
        self._opened.connection.patient = False
        for actor in self._actors:
            actor.stopping.set()
        for actor in self._actors:
            actor.stop()

    def _make(self, name: str) -> Actor:
        return make_actor(name, self._opened.site, self._settings, standing=False)

    def _give_thread(self, actor: Actor) -> None:
        threading.Thread(target=self._serve, args=[actor], name=actor.name, daemon=True).start()

    def _serve(self, actor: Actor) -> None:
        try:
            actor.serve()
        except Exception as error:  # noqa: BLE001 - the main thread reports it
            self._failure = f"The {actor.name} stopped: {describe_failure(error)}"
