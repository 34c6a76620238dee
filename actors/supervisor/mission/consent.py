"""Asking for the owner's yes before work that changes Automata's code or rules lands."""

from actors.supervisor.mission import appeals
from actors.supervisor.mission.evidence import changed_rules
from events.base import Event
from events.causes.endings import NotApproved
from events.causes.requests import ConsentAsked
from events.missions import MissionEnded
from projections.mission import Mission
from projections.state import State

RULES_NAMED = 5


def instead_of_landing(state: State, mission: Mission) -> list[Event]:
    """The request for the owner's consent that must precede this landing. Empty if none must."""
    assert mission.checks.judged
    rules = changed_rules(mission.checks.judged)
    if not (state.own_checkout or rules):
        return []
    approved = _answer_about_this_work(state, mission)
    if approved is not None:
        return [] if approved else [MissionEnded(mission.id, "cancelled", NotApproved())]
    question = ConsentAsked(mission.id, () if state.own_checkout else tuple(rules[:RULES_NAMED]))
    if any(request.kind == "improvement" for request in state.requests_of(mission.id)):
        return [MissionEnded(mission.id, "blocked", question)]
    return appeals.block(state, mission, "improvement", question)


def _answer_about_this_work(state: State, mission: Mission) -> bool | None:
    """The owner's answer about landing this work, if any.

    An answer lapses once the mission has had another turn.
    """
    if mission.id not in state.consents:
        return None
    turn_then, approved = state.consents[mission.id]
    turn_now = mission.turns.last_request.seq if mission.turns.last_request else 0
    return approved if turn_then == turn_now else None
