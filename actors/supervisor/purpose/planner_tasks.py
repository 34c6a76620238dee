"""The work that a standing fleet finds for itself, one planner's session at a time."""

from actors.supervisor.purpose import answers, improvements, planning
from events.base import Event
from events.causes.endings import DependencyFailed, PurposeChanged
from events.causes.news import TaskWasted
from events.causes.planning import NothingUsable, WrongShape
from events.missions import MissionEnded
from events.owner import Announced
from events.proposals import Beginning, Change, Refill, Retrospect
from events.purpose import ChoreSettled
from projections.mission import Mission
from projections.purpose import BEGIN, REFILL
from projections.rules.barriers import holding_everyone
from projections.rules.proposals import read_answer
from projections.state import State


def next_step(state: State, now: float) -> list[Event]:
    if not state.standing:
        return []
    if tidying := improvements.follow_up(state, now) or _withdraw(state):
        return tidying
    if not state.self_directed:
        return []
    if state.purpose.chore:
        chore = state.missions[state.purpose.chore]
        return _settle(state, chore, now) if chore.ended else []
    if state.paused or holding_everyone(state) or state.is_amending:
        return []
    return (
        planning.begin(state)
        or planning.review(state)
        or improvements.consider(state)
        or planning.refill(state)
    )


def _withdraw(state: State) -> list[Event]:
    """Cancel a planner's mission that has not started and no longer makes sense."""
    for mission in state.live_missions():
        queued = mission.queued
        if mission.lease.epoch or queued.chore or queued.source not in ("planner", "review"):
            continue
        if _is_superseded(state, mission):
            return [MissionEnded(mission.id, "cancelled", PurposeChanged())]
        for name in queued.depends_on:
            if state.missions[name].outcome not in (None, "passed", "blocked"):
                return [MissionEnded(mission.id, "cancelled", DependencyFailed(name))]
    return []


def _is_superseded(state: State, mission: Mission) -> bool:
    """Whether the owner has revised the purpose since it was queued."""
    revisions = state.purpose.revisions
    return bool(revisions) and revisions[-1].seq > mission.queued.cause


def _settle(state: State, chore: Mission, now: float) -> list[Event]:
    """Act on the answer of a planner's session that has ended."""
    assert chore.queued.chore
    assert chore.ended
    if _is_superseded(state, chore):
        return [ChoreSettled(chore.id, PurposeChanged())]
    task, settled = chore.queued.chore.prompt, ChoreSettled(chore.id)
    screened = state.purpose.objections is not None  # Nothing that the guard has not seen is used.
    match read_answer(task, chore.answer) if screened else None:
        case Beginning() as beginning:
            return [settled, *answers.take_beginning(state, beginning)]
        case Refill() as refill:
            return [settled, *answers.take_refill(state, refill)]
        case Retrospect() as retrospect:
            return [settled, *answers.take_retrospect(state, retrospect)]
        case Change() as change:
            return [settled, *improvements.take_change(state, chore.id, change, now)]
    why = WrongShape() if chore.outcome == "passed" else chore.ended.reason
    fault = NothingUsable(chore.id, why)
    if task in (BEGIN, REFILL):
        return [ChoreSettled(chore.id, fault), *answers.after_fault(state, fault)]
    return [ChoreSettled(chore.id, fault), Announced(TaskWasted(fault))]
