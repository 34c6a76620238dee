"""Building the tool guard for one mission."""

from pathlib import Path

from actors.runtime.site import Site
from projections.mission import Mission
from projections.rules.roles import agent_commands
from toolkit.guard.judge import Guard
from toolkit.guard.policy import Policy, parse_policy
from toolkit.sandbox.installation import installed
from toolkit.sandbox.places import caches


def home_of(site: Site) -> Path:
    return Path(site.environment.get("HOME") or Path.home())


def policy_of(site: Site, mission: Mission) -> Policy:
    """The one that it was queued with, whatever the file says now."""
    return parse_policy(site.reveal(mission.policy))


def guard_for(site: Site, mission: Mission, tree: Path) -> Guard:
    home = home_of(site)
    writable = [tree, Path("/tmp"), *caches(home, site.environment)]
    programs = installed(agent_commands(mission.settings), site.environment, home, tree, writable)
    return Guard(policy_of(site, mission), tree, home, site.protected, programs)


def may_read(guard: Guard, path: Path) -> bool:
    return guard.judge("Read", {"file_path": str(path)}, str(path.parent)).action == "allow"
