"""Asking for one effect: a check, or a turn that no cap or wait forbids."""

import msgspec

from events.base import Event
from events.checks import CheckKind, CheckRequested
from events.missions import MissionEnded, Outcome, WaitStarted
from events.owner import RequestOpened
from events.turns import USES_A_ROUND, Role, TurnEnded, TurnRequested
from events.values import Judgement
from projections.barriers import Stop, Wait, barrier
from projections.check_fold import check_result
from projections.mission import Mission
from projections.state import State

AGENT_TIMEOUT = 1800.0
IDLE_TIMEOUT = 420.0  # The CLI itself retries a silent API after about 300 s.
TEST_TIMEOUT = 600.0
BASELINE_TIMEOUT = 1800.0  # Nothing is known yet about how long the suite takes.


def _stretched(mission: Mission, given: float | None, default: float, suites: int) -> float:
    baseline = mission.baseline
    seconds = baseline.seconds if baseline and baseline.exit_code is not None else 0
    return given or max(default, suites * seconds)


def check(mission: Mission, kind: CheckKind) -> list[Event]:
    settings = mission.settings
    command = settings.quick_test if kind == "quick" else settings.test
    default = BASELINE_TIMEOUT if kind == "baseline" else TEST_TIMEOUT
    timeout = _stretched(mission, settings.test_timeout, default, suites=3)
    return [CheckRequested(mission.id, mission.step + 1, mission.epoch, kind, command, timeout)]


def worker_turn(
    state: State, mission: Mission, now: float, task: str, round: int, *, stuck: bool = False
) -> list[Event]:
    worn = task == "act" and round - mission.session_from >= mission.settings.handoff_rounds
    refused = bool(mission.last_turn and mission.last_turn.ending == "rejected")
    session = mission.session + (not mission.session or worn or refused)
    request = _request(mission, "worker", task)
    request = msgspec.structs.replace(request, round=round, session=session, stuck=stuck)
    return _unless_barred(state, mission, now, request)


def read_only_turn(
    state: State, mission: Mission, now: float, role: Role, task: str
) -> list[Event]:
    return _unless_barred(state, mission, now, _request(mission, role, task))


def _request(mission: Mission, role: Role, task: str) -> TurnRequested:
    settings = mission.settings
    given = settings.review_timeout if role == "reviewer" else settings.agent_timeout
    timeout = _stretched(mission, given, AGENT_TIMEOUT, suites=6)
    idle = settings.idle_timeout or IDLE_TIMEOUT
    return TurnRequested(mission.id, mission.step + 1, mission.epoch, role, task, timeout, idle)


def _unless_barred(
    state: State, mission: Mission, now: float, request: TurnRequested
) -> list[Event]:
    match barrier(state, mission, now):
        case Stop("over_budget", reason) if not (mission.queued.in_place or mission.queued.chore):
            text = f"{reason}. Allow {mission.id} as much again?"
            asking = RequestOpened(state.next_id("R"), "budget", text, mission.id)
            return [*give_up(mission, "over_budget", reason), asking]
        case Stop(outcome, reason):
            return give_up(mission, outcome, reason)
        case Wait(kind, reason, until):
            told = mission.wait and (mission.wait.kind, mission.wait.until) == (kind, until)
            return [] if told else [WaitStarted(mission.id, kind, reason, until)]
    return [request]


def give_up(mission: Mission, outcome: Outcome, reason: str) -> list[Event]:
    last = mission.check
    facts = [f"the last check was {check_result(last)}"] if last else []
    if (verdict := mission.verdict) and not verdict.approved:
        facts.append(f"the verifier rejected it: {verdict.criterion}: {verdict.reason}"[:1000])
    if last and (deleted := [path for path, how in sorted(last.changes.items()) if how == "D"]):
        facts.append(f"files deleted: {', '.join(deleted[:20])}")
    opinion = mission.opinion
    if last and not last.green and opinion and opinion.green and opinion.round:
        which = "" if mission.queued.in_place else f" --mission {mission.id}"
        facts.append(
            f"checkpoint {opinion.green.checkpoint[:12]} was green before the second opinion; "
            f"restore it with `automata rollback --to {opinion.round}{which}`"
        )
    return [MissionEnded(mission.id, outcome, reason, tuple(facts))]


def unanswered(mission: Mission, role: Role) -> TurnEnded | None:
    """The role's latest turn, if it had its chance to answer."""
    turn, request = mission.last_turn, mission.last_request
    mine = turn and request and request.role == role and turn.ending in USES_A_ROUND
    return turn if mine else None


def judgement(mission: Mission, role: Role) -> Judgement | None:
    turn = unanswered(mission, role)
    try:
        return msgspec.convert(turn.answer, Judgement) if turn and turn.answer else None
    except msgspec.ValidationError:
        return None
