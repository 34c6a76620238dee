"""What an agent may ask for instead of cheating, and who answers."""

from actors.supervisor.mission import changed_tests, judge
from events.base import Event
from events.causes.requests import (
    AgentAsks,
    CallAsked,
    EnvironmentBroken,
    Question,
    TestChangeAsked,
)
from events.missions import MissionEnded
from events.owner import RequestKind, RequestOpened
from projections.mission import Mission
from projections.state import State
from toolkit.integrity.weakening import Weakening


def ask_about_calls(state: State, mission: Mission) -> list[Event]:
    """One request for each call that the policy says to ask about, however often it is tried."""
    if not mission.turns.asked_calls:
        return []
    call = mission.turns.asked_calls[0]
    question = CallAsked(call.category, call.tool, call.target)
    return [RequestOpened(state.next_id("R"), "call", question, mission.id, call=call.key)]


def handle_appeal(state: State, mission: Mission, now: float) -> list[Event]:
    """After a red check: have it wait for someone's answer. Empty if it needs none."""
    if asked := state.requests_of(mission.id):
        return [MissionEnded(mission.id, "blocked", asked[0].text)]
    check, appeal = mission.checks.judged, mission.turns.appeal
    asks_otherwise = appeal and appeal.status != "test_change"
    if check and check.weakenings and (mission.checks.weakened_between_turns or not asks_otherwise):
        step = changed_tests.next_step(mission, check)
        if isinstance(step, TestChangeAsked):
            return block(state, mission, "test_change", step, check.weakenings)
        return judge.ask(state, mission, now) if step == "judge" else []
    if not appeal:
        return []
    why = AgentAsks(appeal.detail or appeal.summary)
    if appeal.status == "environment":
        return block(state, mission, "environment", EnvironmentBroken(why))
    return block(state, mission, "question", why)


def block(
    state: State,
    mission: Mission,
    kind: RequestKind,
    question: Question,
    weakenings: tuple[Weakening, ...] = (),
) -> list[Event]:
    """Ask the owner, and park the mission until the answer."""
    request = RequestOpened(state.next_id("R"), kind, question, mission.id, weakenings)
    return [request, MissionEnded(mission.id, "blocked", question)]
