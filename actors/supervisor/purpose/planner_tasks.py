"""The work that a standing fleet finds for itself, one planner's session at a time."""

from actors.supervisor.purpose import (
    answers,
    first_check,
    improvements,
    planning,
    rulings,
    splitting,
)
from actors.supervisor.purpose.enqueuing import has_failed
from events.base import Event
from events.causes.endings import DependencyFailed, PurposeChanged
from events.causes.news import TaskWasted
from events.causes.planning import NothingUsable, WrongShape
from events.missions import MissionEnded
from events.owner import Announced, CancelRequested
from events.proposals import Change, ChangeRuling, InitialPlan, Refill, Retrospective, Sizing
from events.purpose import PlannerTaskSettled
from projections.mission import Mission
from projections.purpose import BEGIN, JUDGE_CHANGE, REFILL, SPLIT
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
    if state.purpose.task:
        task = state.missions[state.purpose.task]
        return _settle(state, task, now) if task.ended else []
    if state.paused or holding_everyone(state) or state.is_amending:
        return []
    return (
        rulings.ask_judge(state)
        or planning.begin(state)
        or splitting.ask_for_sizes(state)
        or planning.review(state)
        or improvements.consider(state)
        or planning.refill(state)
    )


def _withdraw(state: State) -> list[Event]:
    """Cancel a planner's mission that has not started and no longer makes sense."""
    for mission in state.live_missions():
        queued = mission.queued
        if queued.part_of and state.missions[queued.part_of].outcome == "cancelled":
            if not mission.cancelling:
                return [CancelRequested(mission.id)]
            continue
        if mission.lease.epoch or mission.kind != "worktree":
            continue
        if queued.source not in ("planner", "review"):
            continue
        if _is_superseded(state, mission):
            return [MissionEnded(mission.id, "cancelled", PurposeChanged())]
        for name in queued.depends_on:
            if has_failed(state, name):
                return [MissionEnded(mission.id, "cancelled", DependencyFailed(name))]
    return []


def _is_superseded(state: State, mission: Mission) -> bool:
    """Whether the owner has revised the purpose since it was queued."""
    revisions, order = state.purpose.revisions, mission.whole or mission.queued
    return order.source != "owner" and bool(revisions) and revisions[-1].seq > order.cause


def _settle(state: State, task: Mission, now: float) -> list[Event]:
    """Act on the answer of a planner's session that has ended."""
    assert task.queued.planner_task
    assert task.ended
    kind, facts = task.queued.planner_task.kind, task.queued.planner_task.facts
    if kind not in (SPLIT, JUDGE_CHANGE) and _is_superseded(state, task):
        return [PlannerTaskSettled(task.id, PurposeChanged())]
    settled = PlannerTaskSettled(task.id)
    screened = state.purpose.objections is not None  # Nothing that the guard has not seen is used.
    match read_answer(kind, task.answer) if screened else None:
        case InitialPlan() as beginning:
            return _with_missions(state, task, answers.take_beginning(state, beginning))
        case Refill() as refill:
            return _with_missions(state, task, answers.take_refill(state, refill))
        case Retrospective() as retrospect:
            return [settled, *answers.take_retrospect(state, retrospect)]
        case Change() as change:
            return [settled, *improvements.take_change(state, task.id, change, now)]
        case Sizing() as sizing:
            return [settled, *splitting.take_sizing(state, facts.missions, sizing)]
        case ChangeRuling() as ruling:
            return [settled, *rulings.take_ruling(state, facts.topic, ruling)]
    why = WrongShape() if task.outcome == "passed" else task.ended.reason
    fault = NothingUsable(task.id, why)
    if kind in (BEGIN, REFILL):
        return [PlannerTaskSettled(task.id, fault), *answers.after_fault(state, fault)]
    return [PlannerTaskSettled(task.id, fault), Announced(TaskWasted(fault))]


def _with_missions(state: State, task: Mission, events: list[Event]) -> list[Event]:
    if lack := first_check.fault_in(state, events):
        fault = NothingUsable(task.id, lack)
        return [PlannerTaskSettled(task.id, fault), *answers.after_fault(state, fault)]
    events = first_check.with_check(state, events)
    return [PlannerTaskSettled(task.id, await_news=answers.is_all_for_now(state, events)), *events]
