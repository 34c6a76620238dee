"""What an agent may ask for instead of cheating, and who answers."""

from actors.supervisor.mission import steps
from events.base import Event
from events.causes.requests import (
    AgentAsks,
    CallAsked,
    EnvironmentBroken,
    Question,
    TestChangeAsked,
    WeakenedBetweenTurns,
)
from events.missions import MissionEnded, TestChangeRuled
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
    """After a red check: park the mission if it needs someone's answer. Empty if it does not."""
    if asked := state.requests_of(mission.id):
        return [MissionEnded(mission.id, "blocked", asked[0].text)]
    changes = mission.checks.judged.weakenings if mission.checks.judged else ()
    if changes and mission.checks.weakened_between_turns:
        return _about_tests(state, mission, now, WeakenedBetweenTurns(), changes)
    appeal = mission.turns.appeal
    if not appeal:
        return []
    why = AgentAsks(appeal.detail or appeal.summary)
    if appeal.status == "environment":
        return block(state, mission, "environment", EnvironmentBroken(why))
    if appeal.status != "test_change" or not changes:
        return block(state, mission, "question", why)
    return _about_tests(state, mission, now, why, changes)


def _about_tests(
    state: State,
    mission: Mission,
    now: float,
    why: AgentAsks | WeakenedBetweenTurns,
    changes: tuple[Weakening, ...],
) -> list[Event]:
    """An arbiter rules on the mission's own tests, and the owner on all others."""
    if all(_is_own(mission, change) for change in changes):
        if ruling := steps.judgement(mission, "arbiter"):
            return [TestChangeRuled(mission.id, ruling.approved, changes, ruling.reason)]
        if not steps.finished_turn(mission, "arbiter"):
            return steps.read_only_turn(state, mission, now, "arbiter", "arbitrate")
    return block(state, mission, "test_change", TestChangeAsked(why, changes), changes)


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


def _is_own(mission: Mission, change: Weakening) -> bool:
    """Whether this mission's plan wrote the test, in a file of its own or beside the owner's."""
    if not mission.checks.plan:
        return False
    own = [test.name for test in mission.checks.own_tests if test.path == change.path]
    return bool(own) and (mission.checks.plan.changes.get(change.path) == "A" or change.test in own)
