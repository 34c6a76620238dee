"""When the planner is asked: for a first strategy, for a review, or for more missions."""

from msgspec.structs import replace

from actors.supervisor.purpose import first_check
from events.base import Event
from events.causes.news import PlannerIdle
from events.causes.planning import IdleReason
from events.owner import Announced, MissionQueued, PlannerTask, PlannerTaskKind, TaskFacts
from events.purpose import PlannerIdled
from projections.purpose import BEGIN, IMPROVE, REFILL, RETROSPECT
from projections.rules.queue import is_ready
from projections.state import State
from projections.text.plurals import counted

PARKED_MAX = 5  # So many of the planner's missions wait for the owner that more would not help.


def begin(state: State) -> list[Event]:
    purpose = state.purpose
    if not purpose.revisions or purpose.drawn or purpose.idle:
        return []
    return _ask_for_missions(state, BEGIN, "drawing a strategy from your words")


def review(state: State) -> list[Event]:
    if not state.purpose.drawn or state.purpose.unreviewed < state.settings.review_every:
        return []
    return ask(
        state, RETROSPECT, f"reviewing the last {counted(state.purpose.unreviewed, 'mission')}"
    )


def refill(state: State) -> list[Event]:
    if not state.purpose.drawn or not _needs_missions(state):
        return []
    return _ask_for_missions(state, REFILL, "choosing the next missions")


def _needs_missions(state: State) -> bool:
    missions = [mission for mission in state.live_missions() if mission.kind == "worktree"]
    busy = sum(mission.lease.slot is not None for mission in missions)
    waiting = [mission for mission in missions if mission.lease.slot is None and not mission.ended]
    parked = [mission for mission in missions if mission.ended and mission.queued.source != "owner"]
    if busy >= state.settings.workers or len(parked) >= PARKED_MAX:
        return False
    # One that waits for others may be set going by whatever is running.
    if any(busy or is_ready(state, mission) for mission in waiting):
        return False
    purpose = state.purpose
    if purpose.idle:
        return purpose.news and not busy and not purpose.idle.faulty
    return purpose.news or not purpose.await_news


def _ask_for_missions(state: State, kind: PlannerTaskKind, goal: str) -> list[Event]:
    if not state.settings.test.strip() and first_check.is_on_trial(state):
        return []
    return ask(state, kind, goal)


def ask(
    state: State, kind: PlannerTaskKind, goal: str, facts: TaskFacts | None = None
) -> list[Event]:
    """Queue a planner task."""
    task = PlannerTask(kind, facts or TaskFacts())
    settings = replace(state.settings, on_limit="wait")  # Nobody would ever reopen it.
    name, policy = state.next_id("I" if kind == IMPROVE else "P"), state.policy
    return [MissionQueued(name, goal, settings, policy=policy, source="planner", planner_task=task)]


def idle(reason: IdleReason, *, faulty: bool = False) -> list[Event]:
    return [PlannerIdled(reason, faulty), Announced(PlannerIdle(reason))]
