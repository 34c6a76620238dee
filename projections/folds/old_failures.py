"""How rulings and answers about tests that failed before a mission change the state."""

from events.causes.requests import OldFailuresAsked
from events.missions import OldFailuresRuled
from events.owner import RequestAnswered
from projections.folds.fold import Fold
from projections.state import State

fold: Fold[State] = Fold()


@fold.on
def record_old_failures_ruled(state: State, event: OldFailuresRuled) -> None:
    mission = state.missions[event.mission]
    mission.turns.last_turn, mission.turns.setbacks = None, 0
    if event.outside is False:
        mission.checks.in_scope = event.tests
    if event.tolerated:
        mission.checks.may_stay_red += event.tests
        mission.checks.unchecked = True


@fold.on
def record_request_answered(state: State, event: RequestAnswered) -> None:
    request = state.requests.get(event.request)
    if not request or not isinstance(request.text, OldFailuresAsked):
        return
    checks, tests = state.missions[request.mission].checks, request.text.tests
    if event.approved:
        checks.may_stay_red += tests
    if event.by != "default":
        for test in tests:  # A no to several does not take back an earlier yes to one.
            state.may_stay_red[test] = event.approved or state.may_stay_red.get(test, False)
    if not event.approved:
        checks.in_scope = tests
