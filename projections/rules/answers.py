"""What follows from the owner's answer. Its writer works that out, and the event holds it."""

from msgspec.structs import replace

from events.owner import Caps, RequestAnswered, RequestOpened
from projections.cost import add_usd
from projections.folds.requests import is_reply_to_agent
from projections.mission import Mission
from projections.rules.barriers import HOLDS_EVERYONE
from projections.rules.splits import tokens_against_cap, usd_against_cap
from projections.state import State

ABOUT_FINISHED_WORK = (
    "improvement",
    "landing",
    "push",
    "unheard",
)  # After a yes, no agent has a turn.


def with_consequences(
    state: State, request: RequestOpened, answer: RequestAnswered
) -> RequestAnswered:
    if request.kind == "budget" and answer.approved:
        answer = replace(answer, caps=as_much_again(state, state.missions[request.mission]))
    return replace(answer, passed_to=_hearers(state, request, answer)) if answer.reason else answer


def as_much_again(state: State, mission: Mission) -> Caps:
    """The caps after a yes to a request for more budget."""
    now, first = mission.settings, mission.queued.settings
    spent, tokens = usd_against_cap(state, mission), tokens_against_cap(state, mission)
    billed = spent - (mission.spending.billed_from_usd or 0)
    return Caps(
        now.budget_usd and add_usd(spent, first.budget_usd or billed),
        now.budget_tokens and tokens + (first.budget_tokens or tokens),
    )


def _hearers(state: State, request: RequestOpened, answer: RequestAnswered) -> tuple[str, ...]:
    """The missions whose agents are told the answer's reason, though they did not ask."""
    if request.mission:
        finishing = request.kind in ABOUT_FINISHED_WORK and answer.approved
        return () if finishing or is_reply_to_agent(request, answer) else (request.mission,)
    held = state.live_missions() if request.kind in HOLDS_EVERYONE else []
    return tuple(m.id for m in held if m.kind != "planner_task" and not m.delivery.landed)
