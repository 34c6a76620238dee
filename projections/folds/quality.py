"""What shows how strong a mission's work was, and what came of each friction that it met."""

from msgspec.structs import replace

from events.check_results import FullResult
from events.checks import CheckFinished
from events.missions import TestChangeRuled
from events.opinions import TriggerMeasured
from events.owner import RequestAnswered
from projections.folds.fold import Fold
from projections.state import State
from projections.text.wording import render

fold: Fold[State] = Fold()
SEQUEL_CHARS = 200


@fold.on
def record_check_finished(state: State, event: CheckFinished) -> None:
    mission = state.missions[event.mission]
    if isinstance(event.result, FullResult):
        mission.tests_added = len({*mission.checks.own_tests, *event.result.added_tests})


@fold.on
def record_trigger_measured(state: State, event: TriggerMeasured) -> None:
    state.missions[event.mission].defect_found |= bool(event.defect_found)


@fold.on
def record_test_change_ruled(state: State, event: TestChangeRuled) -> None:
    said = f"The judge {'approved' if event.approved else 'refused'} it: {event.reason}"
    _note_sequel(state, event.mission, ("rejection:weakened-tests",), said)


@fold.on
def record_request_answered(state: State, event: RequestAnswered) -> None:
    if not (request := state.requests.get(event.request)):
        return
    keys = [f"owner:{request.kind}"]
    if request.kind == "budget":
        keys.append("stall:over_budget")
    if request.weakenings:
        keys.append("rejection:weakened-tests")
    how = "approved it" if event.approved else "answered"
    _note_sequel(state, request.mission, tuple(keys), f"The owner {how}: {render(event.text)}")


def _note_sequel(state: State, mission: str, keys: tuple[str, ...], said: str) -> None:
    frictions = state.health.frictions
    for place, friction in enumerate(frictions):
        if friction.mission == mission and friction.key in keys:
            frictions[place] = replace(friction, sequel=said[:SEQUEL_CHARS])
