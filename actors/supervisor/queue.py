"""Which mission starts next, and where."""

from itertools import count

from actors.supervisor.steward import holds_back
from events.base import Event
from events.missions import LeaseGranted, MissionEnded
from events.owner import RequestOpened
from projections.mission import Mission
from projections.state import State

FAILURES_IN_A_ROW = 3


def start_next(state: State) -> list[Event]:
    live = state.live_missions()
    running = [mission for mission in live if mission.slot is not None]
    busy = sum(not (mission.queued.in_place or mission.queued.chore) for mission in running)
    waiting = (m for m in live if m.slot is None and state.is_active(m))
    for mission in sorted(waiting, key=rank):
        needed = [state.missions[name] for name in mission.queued.depends_on]
        if cancelled := [other.id for other in needed if other.outcome == "cancelled"]:
            return [MissionEnded(mission.id, "failed", f"{cancelled[0]} was cancelled")]
        if any(other.outcome != "passed" for other in needed):
            continue
        if holds_back(state, mission):
            continue
        if mission.queued.in_place:
            if any(other.queued.in_place and other.turn_live for other in running):
                continue  # The tree's last agent has not ended yet.
        elif not mission.queued.chore and (busy >= state.settings.workers or state.paused):
            continue
        if host := host_for(state, mission):
            taken = {other.slot for other in running if state.is_active(other)}
            slot = next(number for number in count() if number not in taken)
            return [LeaseGranted(mission.id, host, mission.epoch + 1, slot)]
    return []


def rank(mission: Mission) -> tuple[bool, bool, int, int]:
    """The owner's first, then by priority, then in order of arrival."""
    queued = mission.queued
    return not queued.in_place, queued.source != "owner", -queued.priority, queued.seq


def host_for(state: State, mission: Mission) -> str | None:
    """Where its tree is, if that host is up; otherwise the least busy one."""
    if mission.queued.in_place or mission.queued.chore:
        home = state.supervisor.host if state.supervisor else None
        return home if home in state.hosts else None
    if mission.host in state.hosts:
        return mission.host
    load = [other.host for other in state.live_missions() if other.slot is not None]
    return min(state.hosts, key=load.count, default=None)


def pause_after_failures(state: State) -> list[Event]:
    if not state.standing or any(r.kind == "failures" for r in state.requests.values()):
        return []
    latest = [
        result
        for result in state.health.results
        if result.seq > state.health.forgiven and result.outcome != "cancelled"
        if result.started  # Neither a `run`, nor one that failed for a cancelled dependency.
    ][-FAILURES_IN_A_ROW:]
    if len(latest) < FAILURES_IN_A_ROW or any(result.outcome == "passed" for result in latest):
        return []
    failed = ", ".join(f"{result.mission} ({result.outcome})" for result in latest)
    text = f"{failed} failed in a row, so nothing more is spent. Answer to carry on."
    return [RequestOpened(state.next_id("R"), "failures", text)]
