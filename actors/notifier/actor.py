"""The notifier: tells the owner what happens."""

from actors.loop import Actor
from actors.notifier.terminal import Terminal
from actors.site import Site
from events.base import Event
from projections.state import State


class Notifier(Actor):
    name = "notifier"

    def __init__(self, site: Site, *, prints: bool) -> None:
        """`run` draws its own mission, also when another process hosts the actors."""
        super().__init__(site)
        if prints:
            self.view.sync()
            self.view.on_event = Terminal().tell

    def react(self, state: State, now: float) -> list[Event]:
        return []
