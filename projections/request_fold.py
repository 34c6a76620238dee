"""How a request to the owner, and its answer, change the state."""

from msgspec.structs import replace

from events.owner import RequestAnswered, RequestOpened
from projections.cost import add_usd
from projections.fold import Fold
from projections.mission import Approval, Mission, Word
from projections.state import State
from projections.state_fold import bring_forward

fold: Fold[State] = Fold()


@fold.on
def _(state: State, event: RequestOpened) -> None:
    state.take_id(event.request)
    state.requests[event.request] = event
    if not event.mission:
        return
    mission = state.missions[event.mission]
    if event.kind == "call":
        mission.asked_calls = tuple(c for c in mission.asked_calls if c.key != event.call)
    else:
        mission.appeal = None


@fold.on
def _(state: State, event: RequestAnswered) -> None:
    request = state.requests.pop(event.request, None)
    if not request:
        return
    state.answered = event.seq
    if request.kind == "failures":
        state.health.forgiven = event.seq
    if request.kind == "overage":
        state.cost.overage = state.cost.overage_allowed = event.approved
    if request.kind == "budget" and event.approved:
        mission = state.missions[request.mission]
        _allow_as_much_again(mission, state.cost.tokens.get(mission.id, 0))
        bring_forward(state, mission)
    if request.mission:
        _hear_answer(state.missions[request.mission], request, event)


def _allow_as_much_again(mission: Mission, tokens: int) -> None:
    now, first = mission.settings, mission.queued.settings
    spent = mission.cost_usd
    mission.settings = replace(
        now,
        budget_usd=now.budget_usd and add_usd(spent, first.budget_usd or spent),
        budget_tokens=now.budget_tokens and tokens + (first.budget_tokens or tokens),
    )


def _hear_answer(mission: Mission, request: RequestOpened, answer: RequestAnswered) -> None:
    if request.kind == "tolerate":
        mission.tolerate = answer.approved
    if request.kind == "call" and answer.approved:
        mission.grants += (request.call,)
    if request.weakenings and answer.approved:
        mission.approvals += tuple(Approval(change, "the owner") for change in request.weakenings)
    elif request.kind in ("question", "environment", "test_change", "call"):
        mission.words += (Word(answer.seq, answer.text, question=request.text[:500]),)
