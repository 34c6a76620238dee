"""Building the tool guard for one mission."""

import time
from functools import lru_cache
from pathlib import Path

from actors.runtime.site import Site
from projections.mission import Mission
from projections.rules.roles import agent_commands
from toolkit.guard.judge import Guard
from toolkit.guard.policy import Policy, parse_policy
from toolkit.sandbox.installation import installed
from toolkit.sandbox.places import caches
from toolkit.user_folders import home_in

LISTING_SECONDS = 60  # Finding the installation takes a twentieth of a quick round.


def policy_of(site: Site, mission: Mission) -> Policy:
    """The one that it was queued with, whatever the file says now."""
    return parse_policy(site.reveal(mission.policy))


def guard_for(site: Site, mission: Mission, tree: Path) -> Guard:
    home, period = home_in(site.environment), int(time.monotonic() // LISTING_SECONDS)
    commands, variables = tuple(agent_commands(mission.settings)), tuple(site.environment.items())
    programs = _installation(commands, variables, home, tree, period)
    return Guard(policy_of(site, mission), tree, home, site.protected, programs)


@lru_cache(maxsize=256)
def _installation(
    commands: tuple[str, ...],
    variables: tuple[tuple[str, str], ...],
    home: Path,
    tree: Path,
    _period: int,
) -> list[Path]:
    environment = dict(variables)
    writable = [tree, Path("/tmp"), *caches(home, environment)]
    return installed(commands, environment, home, tree, writable)


def may_read(guard: Guard, path: Path) -> bool:
    return guard.judge("Read", {"file_path": str(path)}, str(path.parent)).action == "allow"
