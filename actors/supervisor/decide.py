"""The supervisor's one decision: given the state and the time, what happens next.

It looks at the state rather than at the last event, so unfinished work and timers need no
separate recovery after a restart. One call decides one thing, and the next sees the result.
Only checks and turns are asked for many at once, or a burst would wait for a commit each.
"""

from collections.abc import Iterator
from itertools import takewhile

from actors.supervisor import merge_queue, queue
from actors.supervisor.mission import consent, course, delivery, faults, old_failures
from actors.supervisor.purpose import planner_tasks
from events.base import Event
from events.causes.endings import CancelledByOwner
from events.causes.requests import SupervisorFailed
from events.checks import CheckRequested, LandingRequested
from events.missions import MissionEnded, MissionReopened
from events.system import ActorFailed
from events.turns import TurnRequested
from projections.mission import Mission
from projections.rules.barriers import unmetered
from projections.rules.landings import is_held_back, may_have_landed
from projections.rules.pulls import after_feedback
from projections.rules.queue import cancellation, is_answered
from projections.state import State
from projections.text.wording import render


def decide(state: State, now: float) -> list[Event]:
    decisions = filter(None, _decisions(state, now))
    first = next(decisions, [])
    if not _is_independent(first):
        return first
    return first + [decision[0] for decision in takewhile(_is_independent, decisions)]


def _is_independent(decision: list[Event]) -> bool:
    """Whether a decision can share a commit with others.

    It takes no id, slot or place in a queue, so no other decision has to see it first.
    """
    return len(decision) == 1 and isinstance(decision[0], CheckRequested | TurnRequested)


def _decisions(state: State, now: float) -> Iterator[list[Event]]:
    """The most urgent first. Each is worked out only when it is asked for."""
    yield [ActorFailed(seq, error) for seq, error in state.unhandled.items()]
    ready = []
    for mission in state.live_missions():
        try:
            step = _about(state, mission, now)
        except Exception as error:  # noqa: BLE001 - one mission must not block the others
            step = _after_error(state, mission, error)
        if merge_queue.must_queue(mission, step):
            ready.append(mission)
        else:
            yield step
    yield merge_queue.next_landing(state, ready, now)
    yield old_failures.answer_repeats(state)
    yield after_feedback(state)
    yield queue.pause_after_failures(state)
    yield planner_tasks.next_step(state, now)
    yield queue.start_next(state)


def _after_error(state: State, mission: Mission, error: Exception) -> list[Event]:
    """What follows when deciding about a mission raised.

    The same state would raise again, so the owner is asked at once.
    """
    trouble = SupervisorFailed(repr(error))
    failed = ActorFailed(state.seq, render(trouble))
    if mission.cancelling:
        return [failed, MissionEnded(mission.id, "cancelled", CancelledByOwner())]
    return [] if mission.ended else [failed, *faults.ask(state, mission, trouble)]


def _about(state: State, mission: Mission, now: float) -> list[Event]:
    may_step = mission.cancelling or (state.is_active(mission) and mission.lease.slot is not None)
    if may_step and may_have_landed(mission) and is_held_back(mission):
        return delivery.look_for_commit(mission, now)
    if mission.cancelling:
        return _cancel(state, mission)
    if mission.ended:
        return _reopen_if_answered(state, mission)
    if mission.lease.slot is None or not state.is_active(mission):
        return []
    # The home host lands, whoever holds the lease.
    landing = mission.delivery.landed or isinstance(mission.effect.pending, LandingRequested)
    if mission.lease.host not in state.hosts and not landing:
        return _fail_over(state, mission)
    # A `run` that was interrupted may come back to find its slot given away.
    between_steps = mission.kind == "run" and not mission.effect.pending
    if between_steps and mission.lease.slot in queue.slots_of_others(state, mission):
        return [queue.lease(state, mission, mission.lease.host)]
    step = course.next_step(state, mission, now)
    if step and isinstance(step[0], LandingRequested) and not step[0].catch_up:
        return consent.instead_of_landing(state, mission) or step
    return step


def _cancel(state: State, mission: Mission) -> list[Event]:
    """The next step of a mission that is being cancelled.

    An effect that is under way ends first, so that its cost or its commit is on record.
    """
    if mission.delivery.landed:
        return course.finish(mission)
    talking = mission.effect.turn_live and mission.lease.host in state.hosts
    if talking or isinstance(mission.effect.pending, LandingRequested):
        return []
    return cancellation(mission)


def _reopen_if_answered(state: State, mission: Mission) -> list[Event]:
    ready = state.is_served(mission) and is_answered(state, mission)
    return [MissionReopened(mission.id)] if ready else []


def _fail_over(state: State, mission: Mission) -> list[Event]:
    host = queue.host_for(state, mission)
    return [*unmetered(mission), queue.lease(state, mission, host)] if host else []
