"""How events tie a split mission to its parts, which share its caps and hear its owner."""

from msgspec.structs import replace

from events.missions import LeaseGranted
from events.owner import BudgetChanged, MissionQueued, MissionResumed, RequestAnswered, Steered
from events.purpose import PlannerTaskSettled
from projections.folds.fold import Fold
from projections.mission import Mission
from projections.mission_parts import OwnerMessage
from projections.rules.judging import has_judge
from projections.rules.splits import is_done_in_parts, open_parts, sharing_caps
from projections.state import State

fold: Fold[State] = Fold()


@fold.on
def record_mission_queued(state: State, event: MissionQueued) -> None:
    if event.part_of:
        part, whole = state.missions[event.mission], state.missions[event.part_of]
        part.whole, part.messages.received = whole.queued, whole.messages.received
        whole.parts += (part.id,)
        _have_judged(whole)


@fold.on
def record_planner_task_settled(state: State, event: PlannerTaskSettled) -> None:
    task = state.missions[event.task].queued.planner_task
    for name in task.facts.missions if task else ():
        state.missions[name].sized = True


@fold.on
def record_lease_granted(state: State, event: LeaseGranted) -> None:
    """A split mission builds on the parts that passed, wherever they were delivered.

    If all did, they have written the tests, and a plan would find none to fail.
    """
    mission = state.missions[event.mission]
    if not mission.parts or event.epoch > 1:
        return
    passed = tuple(name for name in mission.parts if state.missions[name].outcome == "passed")
    mission.queued = replace(mission.queued, depends_on=(*mission.queued.depends_on, *passed))
    if is_done_in_parts(mission):
        mission.settings = replace(mission.settings, plan=False)


@fold.on
def record_steered(state: State, event: Steered) -> None:
    for name in open_parts(state, state.missions[event.mission]):
        state.missions[name].messages.received += (OwnerMessage(event.seq, event.text),)


@fold.on
def record_mission_resumed(state: State, event: MissionResumed) -> None:
    mission = state.missions[event.mission]
    if mission.parts:
        _have_judged(mission)
    _share_caps(state, mission, mission.settings.budget_usd, mission.settings.budget_tokens)


@fold.on
def record_budget_changed(state: State, event: BudgetChanged) -> None:
    if event.mission:
        mission = state.missions[event.mission]
        _share_caps(state, mission, event.usd, mission.settings.budget_tokens)


@fold.on
def record_request_answered(state: State, event: RequestAnswered) -> None:
    if event.caps and (request := state.requests.get(event.request)):
        _share_caps(state, state.missions[request.mission], event.caps.usd, event.caps.tokens)


def _have_judged(whole: Mission) -> None:
    """No part's check shows that the whole goal is met, so it does not pass without a verdict."""
    if has_judge(whole.settings):
        whole.settings = replace(whole.settings, verify_spec=True)


def _share_caps(state: State, mission: Mission, usd: float | None, tokens: int | None) -> None:
    for each in sharing_caps(state, mission):
        each.settings = replace(each.settings, budget_usd=usd, budget_tokens=tokens)
