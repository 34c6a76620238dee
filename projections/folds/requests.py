"""How a request to the owner, and its answer, change the state."""

from msgspec.structs import replace

from events.owner import RequestAnswered, RequestOpened
from projections.cost import add_usd
from projections.folds.fold import Fold
from projections.folds.workspace import bring_forward
from projections.mission import Mission
from projections.mission_parts import OwnerMessage
from projections.rules.barriers import HOLDS_EVERYONE
from projections.state import State
from projections.text.wording import render

fold: Fold[State] = Fold()
QUESTION_CHARS = 500
ASKED_BY_THE_AGENT = ("question", "environment", "test_change", "call")
ABOUT_FINISHED_WORK = ("improvement", "landing", "unheard")  # After a yes, no agent has a turn.


@fold.on
def record_request_opened(state: State, event: RequestOpened) -> None:
    state.take_id(event.request)
    state.requests[event.request] = event
    if not event.mission:
        return
    mission = state.missions[event.mission]
    if event.kind == "call":
        mission.turns.asked_calls = tuple(
            c for c in mission.turns.asked_calls if c.key != event.call
        )
    else:
        mission.turns.appeal = None


@fold.on
def record_request_answered(state: State, event: RequestAnswered) -> None:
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
    elif event.reason and request.kind in HOLDS_EVERYONE:
        for held in state.live_missions():
            if not (held.queued.chore or held.delivery.landed):
                _tell(held, request, event)


def _allow_as_much_again(mission: Mission, tokens: int) -> None:
    now, first = mission.settings, mission.queued.settings
    spent = mission.spending.cost_usd
    billed = spent - (mission.spending.billed_from_usd or 0)
    mission.settings = replace(
        now,
        budget_usd=now.budget_usd and add_usd(spent, first.budget_usd or billed),
        budget_tokens=now.budget_tokens and tokens + (first.budget_tokens or tokens),
    )


def _hear_answer(mission: Mission, request: RequestOpened, answer: RequestAnswered) -> None:
    if request.kind == "tolerate":
        mission.checks.tolerate = answer.approved
    if request.kind == "call" and answer.approved:
        mission.turns.grants += (request.call,)
    if request.kind == "unheard":
        mission.messages.insisted = not answer.approved
        mission.messages.waived = request.seq if answer.approved else mission.messages.waived
    if request.kind in ("question", "environment") or (request.kind == "call" and answer.approved):
        mission.messages.helped = True
    excused = bool(request.weakenings) and answer.approved
    if excused:
        mission.checks.approve(request.weakenings, "owner")
    awaited = request.kind in ASKED_BY_THE_AGENT and not excused
    finishing = request.kind in ABOUT_FINISHED_WORK and answer.approved
    if awaited or (answer.reason and not finishing):
        _tell(mission, request, answer)


def _tell(mission: Mission, request: RequestOpened, answer: RequestAnswered) -> None:
    mission.messages.received += (
        OwnerMessage(
            answer.seq, render(answer.text), render(request.text)[:QUESTION_CHARS] or request.kind
        ),
    )
