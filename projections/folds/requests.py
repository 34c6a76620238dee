"""How a request to the owner, and its answer, change the state."""

from msgspec.structs import replace

from events.causes.delivery import CommitBlocked, PushHeld
from events.owner import Caps, RequestAnswered, RequestOpened
from projections.cost import add_usd
from projections.folds.fold import Fold
from projections.folds.rulings import note_answer
from projections.folds.workspace import bring_forward
from projections.mission import Mission
from projections.mission_parts import OwnerMessage
from projections.rules.requests import is_offer
from projections.state import State
from projections.text.wording import render

fold: Fold[State] = Fold()
QUESTION_CHARS = 500
ASKED_BY_THE_AGENT = ("question", "environment", "test_change", "call")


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
    elif event.kind != "tolerate":  # That is no answer to what the agent asked.
        mission.settle_appeal()


@fold.on
def record_request_answered(state: State, event: RequestAnswered) -> None:
    request = state.requests.pop(event.request, None)
    if not request:
        return
    state.answered = event.seq
    if request.kind == "failures":
        state.health.forgiven = event.seq
    if isinstance(request.text, CommitBlocked) and event.approved:
        state.waivers += (request.text,)
    if request.kind == "overage":
        state.cost.overage = state.cost.overage_allowed = event.approved
    if request.kind == "budget" and event.approved:
        mission = state.missions[request.mission]
        caps = event.caps or _format_1_caps(mission, state.cost.tokens.get(mission.id, 0))
        mission.settings = replace(mission.settings, budget_usd=caps.usd, budget_tokens=caps.tokens)
        bring_forward(state, mission)
    if request.mission:
        _hear_answer(state.missions[request.mission], request, event)
    for name in event.passed_to:
        _tell(state.missions[name], request, event)


def _format_1_caps(mission: Mission, tokens: int) -> Caps:
    """What a yes stood for when answers did not hold their caps. This must never change."""
    now, first, spent = mission.settings, mission.queued.settings, mission.spending.cost_usd
    return Caps(
        now.budget_usd and add_usd(spent, first.budget_usd or spent),
        now.budget_tokens and tokens + (first.budget_tokens or tokens),
    )


def _hear_answer(mission: Mission, request: RequestOpened, answer: RequestAnswered) -> None:
    if is_offer(request):
        mission.checks.tolerate = answer.approved
    if request.kind == "call" and answer.approved:
        mission.turns.grants += (request.call,)
    if isinstance(request.text, PushHeld):
        answers = mission.delivery.push_answers
        mission.delivery.push_answers = answers | {request.text.key: answer.approved}
    if request.kind == "unheard":
        mission.messages.insisted = not answer.approved
        mission.messages.waived = request.seq if answer.approved else mission.messages.waived
    if request.kind in ("question", "environment") or (request.kind == "call" and answer.approved):
        mission.messages.helped = True
    if answer.approved:
        mission.checks.approve(request.weakenings, "owner")
    note_answer(mission, request, answer)
    if is_reply_to_agent(request, answer):
        _tell(mission, request, answer)


def is_reply_to_agent(request: RequestOpened, answer: RequestAnswered) -> bool:
    """Leave to change tests is none: it goes to the next check."""
    if request.kind == "unverified":
        return not answer.approved
    return request.kind in ASKED_BY_THE_AGENT and not (request.weakenings and answer.approved)


def _tell(mission: Mission, request: RequestOpened, answer: RequestAnswered) -> None:
    mission.messages.received += (
        OwnerMessage(
            answer.seq, render(answer.text), render(request.text)[:QUESTION_CHARS] or request.kind
        ),
    )
