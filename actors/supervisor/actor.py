"""The supervisor's edge: it watches heartbeats and the time zone, and otherwise only decides."""

import time
import tomllib
from pathlib import Path

from actors.runtime.actor import BEAT_SECONDS, Actor, beating
from actors.runtime.owner import conceal_order
from actors.runtime.site import Site
from actors.supervisor.decide import decide
from events.base import Event
from events.purpose import FleetConfigured
from events.settings import Settings
from events.system import HostLost, SupervisorStarted, UtcOffsetChanged
from projections.cost import Cost
from projections.rules.version import RULES_VERSION
from projections.state import State
from toolkit.errors import SetupError
from toolkit.time_zones import local_zone, offset_in


def _is_own_checkout(root: Path) -> bool:
    """Whether it is Automata's source: this very code, or another copy."""
    if Path(__file__).resolve().parents[2] == root:
        return True
    try:
        project = tomllib.loads(_text_of(root / "pyproject.toml")).get("project")
    except (tomllib.TOMLDecodeError, RecursionError, SetupError):
        return False
    return isinstance(project, dict) and project.get("name") == "automata-fleet"


def _text_of(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig") if path.exists() else ""
    except (OSError, UnicodeDecodeError) as error:
        raise SetupError(f"{path} cannot be read as UTF-8 text: {error}") from error


def _offset(zone: str, cost: Cost, now: float) -> int:
    """A zone that this machine does not know keeps its last offset."""
    offset = offset_in(zone, now)
    return cost.utc_offset if offset is None else offset


class Supervisor(Actor):
    name = "supervisor"

    def __init__(self, site: Site, settings: Settings, *, standing: bool, drain: bool = False):
        super().__init__(site)
        self._hosts_seen = float("-inf")
        self._settings, self._standing, self._drain = settings, standing, drain

    def start(self) -> None:
        cost, now = self.view.sync().cost, self.site.log.clock()
        zone = self._settings.time_zone or cost.zone or local_zone(now)
        offset = _offset(zone, cost, now)
        self.greeting = SupervisorStarted(
            self.site.host, self._standing, self._settings, offset, self._drain, zone, RULES_VERSION
        )
        super().start()  # First, since it is refused where another host is home.
        if self._standing:
            self._configure()

    def _configure(self) -> None:
        """Record what the fleet's own missions will need from the workspace's files."""
        site, settings = self.site, self._settings
        policy = _text_of(site.root / ".automata/policy.toml")
        conceal_order(site, settings, policy)
        found = FleetConfigured(policy, _is_own_checkout(site.root))
        site.log.writer("fleet").commit([found])

    def react(self, state: State, now: float) -> list[Event]:
        if (offset := _offset(state.cost.zone, state.cost, now)) != state.cost.utc_offset:
            return [UtcOffsetChanged(offset)]
        return self._lost_hosts(state) or decide(state, now)

    def _lost_hosts(self, state: State) -> list[Event]:
        if time.monotonic() - self._hosts_seen < BEAT_SECONDS:
            return []
        self._hosts_seen = time.monotonic()
        others = (host for host in state.hosts if host != self.site.host)
        return [HostLost(host) for host in others if not beating(self.site.log, f"runner@{host}")]
