"""The composition root: the one place where actors are made."""

import threading
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from actors.runtime.actor import Actor
    from actors.runtime.site import Site
    from events.owner import MissionQueued
    from events.settings import Settings

# The supervisor starts first: what it records on starting ends every older verdict.
NAMES = ("supervisor", "runner", "analyzer", "checker", "trigger", "notifier")
LAST = "checker"  # The slowest to import. That goes on while the runner starts the agent.
FIRST = tuple(name for name in NAMES if name != LAST)
# Imports share one core. RQ's are left for when the agent starts, or they would put that off.
EARLY_MODULES = (*(f"actors.{name}.actor" for name in FIRST), "actors.checker.jobs")


def load(name: str) -> Any:
    """An actor's class. Each is imported on demand, so a process pays only for those it runs."""
    return getattr(import_module(f"actors.{name}.actor"), name.capitalize())


def import_in_background() -> threading.Thread:
    """Begin to import the actors, for a caller that is about to wait for something.

    Join the thread before exiting: Python can crash if it shuts down during an import.
    """

    def import_all() -> None:
        for module in EARLY_MODULES:
            import_module(module)

    thread = threading.Thread(target=import_all, name="imports", daemon=True)
    thread.start()
    return thread


def make_actor(
    name: str, site: "Site", settings: "Settings", *, standing: bool, drain: bool = False
) -> "Actor":
    if name == "notifier":
        return _make_notifier(site, settings, standing=standing)
    if name == "supervisor":
        from actors.supervisor.actor import Supervisor

        return Supervisor(site, settings, standing=standing, drain=drain)
    actor: Actor = load(name)(site)
    return actor


def _make_notifier(site: "Site", settings: "Settings", *, standing: bool) -> "Actor":
    """The one actor that is given chat credentials."""
    from actors.notifier.actor import Notifier
    from automata.chat.access import claim_app, slack_access, telegram_access

    telegram = telegram_access(site.environment)

    def order(goal: str, name: str) -> "MissionQueued":
        from automata.chat.new_mission import order_from_chat

        return order_from_chat(site, settings.test, goal, name)

    if not (slack := slack_access(site.log.workspace, site.environment)):
        return Notifier(site, prints=standing, telegram=telegram, order=order)
    from automata.chat.manifest import app_name

    claim_app(slack, site.log.workspace, site.root)
    command = f"/{app_name(site.root)}"
    return Notifier(
        site, prints=standing, slack=slack, telegram=telegram, order=order, command=command
    )
