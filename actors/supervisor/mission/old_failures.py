"""Tests that failed before a mission: the judge rules on the goal, and the owner on the rest."""

from actors.supervisor.mission import appeals, steps
from events.base import Event
from events.causes.requests import OldFailuresAsked
from events.missions import OldFailuresRuled
from events.owner import RequestAnswered
from projections.mission import Mission
from projections.rules.judging import has_judge
from projections.state import State

REASON_CHARS = 500


def settle(state: State, mission: Mission, now: float) -> list[Event]:
    """The next step when only old failures keep a round red. Empty if they remain the target."""
    check = mission.checks.of_round
    tests = check.old_failures if check and mission.settings.plan else ()
    answers = [state.may_stay_red.get(test) for test in tests]
    is_settled = tests == mission.checks.in_scope or False in answers
    if not tests or is_settled or state.requests_of(mission.id):
        return []
    request = mission.turns.last_request
    has_answered = request and request.task == "scope" and steps.finished_turn(mission, "arbiter")
    if has_judge(mission.settings) and not has_answered:
        return steps.read_only_turn(state, mission, now, "arbiter", "scope")
    ruling = steps.judgement(mission, "arbiter") if has_answered else None
    outside, reason = (ruling.approved, ruling.reason[:REASON_CHARS]) if ruling else (None, "")
    tolerated = bool(outside) and all(answers)
    ruled = OldFailuresRuled(mission.id, tests, outside, reason, tolerated)
    if outside is False or tolerated:
        return [ruled]
    question = OldFailuresAsked(tests, judged=bool(outside), reason=reason)
    return [ruled, *appeals.block(state, mission, "tolerate", question)]


def answer_repeats(state: State) -> list[Event]:
    """Answer a request that the owner has settled since, through another mission's."""
    for request in state.requests.values():
        if isinstance(asked := request.text, OldFailuresAsked):
            answers = [state.may_stay_red.get(test) for test in asked.tests]
            if False in answers or (asked.judged and all(answers)):
                yes = all(answers)
                return [RequestAnswered(request.request, "yes" if yes else "no", yes, by="default")]
    return []
