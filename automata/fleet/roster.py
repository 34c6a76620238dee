"""The composition root: the one place where actors are made."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from actors.loop import Actor
    from actors.site import Site
    from events.settings import Settings

# The supervisor starts first: what it records on starting ends every older verdict.
NAMES = ("supervisor", "runner", "analyzer", "checker", "trigger", "notifier")


def make_actor(
    name: str, site: "Site", settings: "Settings", *, standing: bool, drain: bool = False
) -> "Actor":
    """Each is imported here, so that a process pays only for the one it runs."""
    match name:
        case "supervisor":
            from actors.supervisor.actor import Supervisor

            return Supervisor(site, settings, standing=standing, drain=drain)
        case "runner":
            from actors.runner.actor import Runner

            return Runner(site)
        case "analyzer":
            from actors.analyzer.actor import Analyzer

            return Analyzer(site)
        case "checker":
            from actors.checker.actor import Checker

            return Checker(site)
        case "trigger":
            from actors.trigger.actor import Trigger

            return Trigger(site)
    from actors.notifier.actor import Notifier

    return Notifier(site, prints=standing)
