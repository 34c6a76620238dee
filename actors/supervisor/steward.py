"""The work that a standing fleet finds for itself, one planner's session at a time."""

from actors.supervisor import improving, planning
from events.base import Event
from events.owner import Announced
from events.proposals import Beginning, Change, Refill, Retrospect
from events.purpose import ChoreSettled
from projections.barriers import HOLDS_EVERYONE
from projections.mission import Mission
from projections.proposals import read_answer
from projections.standing import BEGIN, REFILL
from projections.state import State


def next_step(state: State, now: float) -> list[Event]:
    if not state.standing:
        return []
    if tidying := improving.follow_up(state, now) or planning.withdraw(state):
        return tidying
    if not state.self_directed:
        return []
    if state.purpose.chore:
        chore = state.missions[state.purpose.chore]
        return _settle(state, chore, now) if chore.ended else []
    held = state.paused or any(r.kind in HOLDS_EVERYONE for r in state.requests.values())
    if held or state.is_amending:
        return []
    return (
        planning.begin(state)
        or planning.review(state)
        or improving.consider(state)
        or planning.refill(state)
    )


def holds_back(state: State, mission: Mission) -> bool:
    """A review or a change is about to say how the next missions should go."""
    if mission.queued.in_place or mission.queued.chore:
        return False
    thinking = state.self_directed and bool(state.purpose.chore)
    return state.is_amending or (thinking and mission.queued.source != "owner")


def _settle(state: State, chore: Mission, now: float) -> list[Event]:
    assert chore.queued.chore
    assert chore.ended
    task, purpose = chore.queued.chore.prompt, state.purpose
    if purpose.revisions and purpose.revisions[-1].seq > chore.queued.cause:
        return [ChoreSettled(chore.id, planning.SUPERSEDED)]
    settled = ChoreSettled(chore.id)
    # Nothing that the guard has not seen is used.
    match read_answer(task, chore.answer) if purpose.objections is not None else None:
        case Beginning() as beginning:
            return [settled, *planning.take_beginning(state, beginning)]
        case Refill() as refill:
            return [settled, *planning.take_refill(state, refill)]
        case Retrospect() as retrospect:
            return [settled, *planning.take_retrospect(state, retrospect)]
        case Change() as change:
            return [settled, *improving.take_change(state, chore.id, change, now)]
    why = "its answer had the wrong shape" if chore.outcome == "passed" else chore.ended.reason
    fault = f"{chore.id} gave nothing to use ({why.strip()[:300]})"
    if task in (BEGIN, REFILL):
        return [ChoreSettled(chore.id, fault), *planning.after_fault(state, fault)]
    return [ChoreSettled(chore.id, fault), Announced(f"{fault}.")]
