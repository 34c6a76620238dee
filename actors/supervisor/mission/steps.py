"""Asking for one effect: a check, or a turn that no cap or wait forbids."""

import msgspec
from msgspec.structs import replace

from actors.supervisor.mission.evidence import evidence_of_stop
from events.base import Event
from events.causes.caps import BudgetSpent, TokensSpent
from events.causes.endings import EndReason
from events.causes.requests import BudgetAsked
from events.checks import CheckKind, CheckRequested
from events.missions import MissionEnded, Outcome, WaitStarted
from events.owner import RequestOpened
from events.turns import USES_A_ROUND, Role, TurnEnded, TurnRequested
from events.values import Judgement
from projections.mission import Mission
from projections.rules.answers import as_much_again
from projections.rules.barriers import Stop, Wait, barrier
from projections.state import State

AGENT_TIMEOUT = 1800.0
IDLE_TIMEOUT = 420.0  # The CLI itself retries a silent API after about 300 s.
TEST_TIMEOUT = 600.0
BASELINE_TIMEOUT = 1800.0  # Nothing is known yet about how long the suite takes.
# A default timeout stretches to leave time for so many runs of a slow suite.
SUITES_IN_A_CHECK, SUITES_IN_A_TURN = 3, 6


def check(mission: Mission, kind: CheckKind) -> list[Event]:
    settings = mission.settings
    command, added = (
        (settings.quick_test, "") if kind == "quick" else (settings.test, mission.added_check)
    )
    timeout = check_timeout(mission, kind)
    return [
        CheckRequested(
            mission.id, mission.effect.step + 1, mission.lease.epoch, kind, command, timeout, added
        )
    ]


def check_timeout(mission: Mission, kind: CheckKind) -> float:
    default = BASELINE_TIMEOUT if kind == "baseline" else TEST_TIMEOUT
    suites = SUITES_IN_A_CHECK * _suite_seconds(mission)
    return mission.settings.test_timeout or max(default, suites)


def worker_turn(
    state: State, mission: Mission, now: float, task: str, round: int, *, stuck: bool = False
) -> list[Event]:
    handoff = (
        task == "act" and round - mission.turns.session_from >= mission.settings.handoff_rounds
    )
    refused = mission.turns.last_turn and mission.turns.last_turn.ending == "rejected"
    afresh = not mission.turns.session or handoff or refused
    session = mission.turns.session + 1 if afresh else mission.turns.session
    request = replace(_request(mission, "worker", task), round=round, session=session, stuck=stuck)
    return _unless_barred(state, mission, now, request)


def read_only_turn(
    state: State, mission: Mission, now: float, role: Role, task: str
) -> list[Event]:
    return _unless_barred(state, mission, now, _request(mission, role, task))


def _request(mission: Mission, role: Role, task: str) -> TurnRequested:
    settings = mission.settings
    given = settings.review_timeout if role == "reviewer" else settings.agent_timeout
    timeout = given or max(AGENT_TIMEOUT, SUITES_IN_A_TURN * _suite_seconds(mission))
    idle = settings.idle_timeout or IDLE_TIMEOUT
    return TurnRequested(
        mission.id, mission.effect.step + 1, mission.lease.epoch, role, task, timeout, idle
    )


def _suite_seconds(mission: Mission) -> float:
    baseline = mission.checks.baseline
    return baseline.seconds if baseline and baseline.exit_code is not None else 0.0


def _unless_barred(
    state: State, mission: Mission, now: float, request: TurnRequested
) -> list[Event]:
    match barrier(state, mission, now):
        case Stop(_, BudgetSpent() | TokensSpent() as cap) if mission.kind == "worktree":
            more = as_much_again(state, mission)
            allowed = more.usd if isinstance(cap, BudgetSpent) else more.tokens
            question = BudgetAsked(mission.id, cap, allowed)
            asking = RequestOpened(state.next_id("R"), "budget", question, mission.id)
            return [*give_up(mission, "over_budget", cap), asking]
        case Stop(outcome, reason):
            return give_up(mission, outcome, reason)
        case Wait(kind, reason, until):
            told = mission.wait and (mission.wait.kind, mission.wait.until) == (kind, until)
            return [] if told else [WaitStarted(mission.id, kind, reason, until)]
    return [request]


def give_up(mission: Mission, outcome: Outcome, reason: EndReason) -> list[Event]:
    return [MissionEnded(mission.id, outcome, reason, evidence_of_stop(mission))]


def finished_turn(mission: Mission, role: Role) -> TurnEnded | None:
    """The mission's latest turn, if it was this role's and had its chance to answer."""
    turn, request = mission.turns.last_turn, mission.turns.last_request
    if turn and request and request.role == role and turn.ending in USES_A_ROUND:
        return turn
    return None


def judgement(mission: Mission, role: Role) -> Judgement | None:
    """What the role has just ruled, if it gave a usable answer."""
    turn = finished_turn(mission, role)
    try:
        return msgspec.convert(turn.answer, Judgement) if turn else None
    except msgspec.ValidationError:
        return None
