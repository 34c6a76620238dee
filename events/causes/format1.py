"""The sentences of format 1 that decisions depend on, read as their causes.

These are data: they must stay as that format stored them, however the wording changes.
"""

from events.causes.base import Cause
from events.causes.endings import EndReason, PurposeChanged
from events.causes.requests import AccountUnusable, Question

PURPOSE_CHANGED = "the purpose has changed"


def end_reason(stored: EndReason) -> Cause | str:
    return PurposeChanged() if stored == PURPOSE_CHANGED else stored


def is_about_turn(question: Question, seq: int, detail: str) -> bool:
    """Whether that turn's end led to a request about the account. Format 1 repeats its detail."""
    return question.turn == seq if isinstance(question, AccountUnusable) else question == detail
