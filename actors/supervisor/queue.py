"""Which mission starts next and where, and when failures mean that none should."""

from itertools import chain, count

from events.base import Event
from events.causes.endings import DependencyCancelled
from events.causes.requests import FailuresInARow, MissionFailed
from events.missions import LeaseGranted, MissionEnded
from events.owner import RequestOpened
from projections.mission import Mission
from projections.rules.issues import is_unconfirmed, is_unreachable
from projections.rules.queue import cancelled_dependency, is_ready, rank
from projections.rules.splits import needs_sizing
from projections.state import State

FAILURES_IN_A_ROW = 3


def start_next(state: State) -> list[Event]:
    live = state.live_missions()
    running = [mission for mission in live if mission.lease.slot is not None]
    waiting = [
        mission for mission in live if mission.lease.slot is None and state.is_active(mission)
    ]
    worker_free = sum(m.kind == "worktree" for m in running) < state.settings.workers
    for mission in sorted(waiting, key=rank):
        if cancelled := cancelled_dependency(state, mission):
            return [MissionEnded(mission.id, "failed", DependencyCancelled(cancelled))]
        if mission.kind == "worktree" and not worker_free:
            continue
        if not is_ready(state, mission) or _is_held_back(state, mission, running):
            continue
        if is_unconfirmed(state, mission):
            if is_unreachable(state):
                continue
            return []  # The look takes a moment, and the mission keeps its place.
        if host := host_for(state, mission):
            return [lease(state, mission, host)]
    return []


def lease(state: State, mission: Mission, host: str) -> LeaseGranted:
    """A lease for the mission on a host, with its old slot or else the lowest that is free."""
    taken = slots_of_others(state, mission)
    wanted = count() if mission.lease.slot is None else chain([mission.lease.slot], count())
    slot = next(number for number in wanted if number not in taken)
    return LeaseGranted(mission.id, host, mission.lease.epoch + 1, slot)


def slots_of_others(state: State, mission: Mission) -> set[int | None]:
    others = (other for other in state.live_missions() if other is not mission)
    return {other.lease.slot for other in others if state.is_active(other)}


def _is_held_back(state: State, mission: Mission, running: list[Mission]) -> bool:
    if mission.kind == "run":  # The tree's last agent must have ended.
        return any(other.kind == "run" and other.effect.turn_live for other in running)
    if mission.kind == "planner_task":
        return False
    # A review or a change is about to say how the next missions should go.
    source = (mission.whole or mission.queued).source
    planning = state.self_directed and state.purpose.task and source != "owner"
    return bool(state.paused or planning or state.is_amending or needs_sizing(state, mission))


def host_for(state: State, mission: Mission) -> str | None:
    """Where its tree is, if that host is up; otherwise the least busy one."""
    if mission.kind != "worktree":
        home = state.supervisor.host if state.supervisor else None
        return home if home in state.hosts else None
    if mission.lease.host in state.hosts:
        return mission.lease.host
    load = [other.lease.host for other in state.live_missions() if other.lease.slot is not None]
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
    failures = tuple(MissionFailed(result.mission, result.outcome) for result in latest)
    return [RequestOpened(state.next_id("R"), "failures", FailuresInARow(failures))]
