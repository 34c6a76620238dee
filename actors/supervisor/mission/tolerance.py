"""Asking an owner who is at the terminal whether tests that fail already may stay red."""

from events.base import Event
from events.causes.requests import ToleranceAsked
from events.check_results import BaselineResult
from events.owner import RequestAnswered, RequestOpened
from projections.mission import Mission
from projections.rules.requests import is_offer
from projections.state import State

ANSWER_SECONDS = 15


def is_worth_offering(state: State, mission: Mission, baseline: BaselineResult) -> bool:
    unsettled = any(test not in state.may_stay_red for test in baseline.failing)
    return _owner_can_say(mission) and unsettled and not baseline.unnamed_failures


def offer(state: State, mission: Mission, baseline: BaselineResult, now: float) -> list[Event]:
    question = ToleranceAsked(baseline.counts.failed)
    expires = now + ANSWER_SECONDS
    return [RequestOpened(state.next_id("R"), "tolerate", question, mission.id, expires=expires)]


def open_offer(state: State, mission: Mission) -> RequestOpened | None:
    return next(filter(is_offer, state.requests_of(mission.id)), None)


def await_answer(mission: Mission, offered: RequestOpened, now: float) -> list[Event]:
    """Answer an offer with no, once nobody can answer it.

    An offer can outlast its `run`, and the next may have no terminal, or other flags.
    """
    if now < (offered.expires or 0) and _owner_can_say(mission):
        return []
    return [RequestAnswered(offered.request, "no", by="default")]


def _owner_can_say(mission: Mission) -> bool:
    return (
        mission.attended
        and mission.checks.tolerate is None
        and not mission.settings.tolerate_failing
    )
