"""Reading a planner's answer, the same way for the runner that screens it and the supervisor."""

from typing import Any

import msgspec

from events.proposals import Beginning, Change, Proposal, Refill, Retrospect
from projections.purpose import BEGIN, IMPROVE, REFILL, RETROSPECT

Answer = Beginning | Refill | Retrospect | Change
ANSWERS: dict[str, type[Answer]] = {
    BEGIN: Beginning,
    REFILL: Refill,
    RETROSPECT: Retrospect,
    IMPROVE: Change,
}
PROPOSALS_MAX = 3


def read_answer(task: str, answer: dict[str, Any] | None) -> Answer | None:
    """None if it has the wrong shape for that task."""
    try:
        return msgspec.convert(answer, ANSWERS[task])
    except msgspec.ValidationError:
        return None


def proposals_in(answer: Answer) -> tuple[Proposal, ...]:
    """As many of its missions as may be queued."""
    if isinstance(answer, Change):
        return ()
    return answer.missions[: 1 if isinstance(answer, Retrospect) else PROPOSALS_MAX]
