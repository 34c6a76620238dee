"""Reading a planner's answer, the same way for the runner that screens it and the supervisor."""

from typing import Any

import msgspec

from events.proposals import (
    Change,
    ChangeRuling,
    InitialPlan,
    Proposal,
    Refill,
    Retrospective,
    Sizing,
)
from projections.purpose import BEGIN, IMPROVE, JUDGE_CHANGE, REFILL, RETROSPECT, SPLIT

PlannerAnswer = InitialPlan | Refill | Retrospective | Change | Sizing | ChangeRuling
ANSWERS: dict[str, type[PlannerAnswer]] = {
    BEGIN: InitialPlan,
    REFILL: Refill,
    RETROSPECT: Retrospective,
    IMPROVE: Change,
    SPLIT: Sizing,
    JUDGE_CHANGE: ChangeRuling,
}
PROPOSALS_MAX = 3


def read_answer(task: str, answer: dict[str, Any] | None) -> PlannerAnswer | None:
    """A planner's answer as its task's type. None if it has the wrong shape."""
    try:
        return msgspec.convert(answer, ANSWERS[task])
    except msgspec.ValidationError:
        return None


def proposals_in(answer: PlannerAnswer) -> tuple[Proposal, ...]:
    """The missions that an answer proposes, as many as may be queued."""
    if isinstance(answer, Change | Sizing | ChangeRuling):
        return ()
    return answer.missions[: 1 if isinstance(answer, Retrospective) else PROPOSALS_MAX]
