"""The supervisor's edge: it watches the hosts' heartbeats, and otherwise only decides."""

import time

from actors.loop import BEAT_SECONDS, Actor, beating
from actors.site import Site
from actors.supervisor.decide import decide
from events.base import Event
from events.settings import Settings
from events.system import HostLost, SupervisorStarted
from projections.state import State


class Supervisor(Actor):
    name = "supervisor"

    def __init__(self, site: Site, settings: Settings, *, standing: bool, drain: bool = False):
        super().__init__(site)
        offset = time.localtime(site.log.clock()).tm_gmtoff
        self.greeting = SupervisorStarted(site.host, standing, settings, offset, drain)
        self._hosts_seen = time.monotonic()

    def react(self, state: State, now: float) -> list[Event]:
        return self._lost_hosts(state) or decide(state, now)

    def _lost_hosts(self, state: State) -> list[Event]:
        if time.monotonic() - self._hosts_seen < BEAT_SECONDS:
            return []
        self._hosts_seen = time.monotonic()
        others = (host for host in state.hosts if host != self.site.host)
        return [HostLost(host) for host in others if not beating(self.site.log, f"runner@{host}")]
