"""The judge's one turn on a tree: asking for it, and what its answer settles."""

import msgspec

from actors.supervisor.mission import steps
from events.base import Event
from events.causes.rulings import NoVerdictCause
from events.missions import SpecVerified, TestChangeRuled, VerdictMissing
from events.turns import USES_A_ROUND, TurnEnded
from events.values import JudgeAnswer
from projections.mission import Mission
from projections.rules.barriers import Stop, barrier
from projections.rules.clauses import is_quoted_from
from projections.rules.judging import NEED_OWNERS_WORDS, citable_words, verifies
from projections.rulings import Ruling
from projections.state import State
from toolkit.integrity.weakening import Weakening

TASKS = ("verify", "arbitrate")
ATTEMPTS = 2
TRIED_AGAIN = ("incomplete", "overloaded")  # The model may never have been reached.
GIVEN_UP_AT_ONCE = ("rejected", "cannot_start", "hook_stopped")
WORDS_CHARS = 2000


def ask(state: State, mission: Mission, now: float) -> list[Event]:
    """One turn for all that is open: the goal, the changed tests, or both."""
    if verifies(mission.settings) and not goal_ruling(mission):
        return steps.read_only_turn(state, mission, now, "verifier", "verify")
    return steps.read_only_turn(state, mission, now, "arbiter", "arbitrate")


def goal_ruling(mission: Mission) -> Ruling | None:
    """What stands for the work as it is. Under an explicit `--verify-spec`, silence does not."""
    ruling = mission.checks.ruling("goal")
    is_void = ruling and ruling.why in ("silent", "capped") and mission.settings.verify_spec is True
    return None if is_void else ruling


def is_capped(state: State, mission: Mission, now: float) -> bool:
    stop = barrier(state, mission, now)
    return isinstance(stop, Stop) and stop.outcome in ("over_budget", "exhausted")


def conclude(mission: Mission) -> list[Event]:
    """What the judge's turn has just settled. Empty if it is to be asked again, or was not asked.

    This comes before any further check, so that an answer is held to the tree that it is about.
    """
    turn, request, check = (
        mission.turns.last_turn,
        mission.turns.last_request,
        mission.checks.shown,
    )
    finished = mission.checks.finished
    if not (turn and request and request.task in TASKS and check and finished):
        return []
    if turn.seq < finished.seq:
        return []
    on_goal, changes = request.task == "verify", check.weakenings
    answer = _answer_in(turn)
    if not answer:
        strict = on_goal and mission.settings.verify_spec is True
        if not _is_given_up(mission, turn, strict=strict) or (strict and not changes):
            return []
        return [_missing(mission, "silent", turn.detail, on_goal and not strict, changes)]
    criterion, reason = answer.criterion[:WORDS_CHARS], answer.reason[:WORDS_CHARS]
    if answer.unsure:
        return [_missing(mission, "unsure", reason, on_goal, changes)]
    events: list[Event] = []
    needs_words = answer.approved and not NEED_OWNERS_WORDS.isdisjoint(check.change_facts.facts)
    if needs_words and not is_quoted_from(answer.criterion, citable_words(mission, check)):
        events.append(VerdictMissing(mission.id, "unquoted", reason, weakenings=changes))
    elif changes and (answer.approved or not (on_goal and answer.tests_are_fine)):
        events.append(TestChangeRuled(mission.id, answer.approved, changes, reason, criterion))
    if on_goal:
        events.append(SpecVerified(mission.id, answer.approved, criterion, reason))
    return events


def _missing(
    mission: Mission,
    why: NoVerdictCause,
    detail: str,
    on_goal: bool,
    changes: tuple[Weakening, ...],
) -> VerdictMissing:
    return VerdictMissing(mission.id, why, detail[:WORDS_CHARS], on_goal, changes)


def _answer_in(turn: TurnEnded) -> JudgeAnswer | None:
    try:
        return msgspec.convert(turn.answer, JudgeAnswer) if turn.ending in USES_A_ROUND else None
    except msgspec.ValidationError:
        return None


def _is_given_up(mission: Mission, turn: TurnEnded, *, strict: bool) -> bool:
    """Whether a turn with no answer is the last. A usage limit or a dead login is waited out."""
    tried_enough = mission.turns.setbacks >= ATTEMPTS
    if strict:
        return turn.ending in USES_A_ROUND and tried_enough
    if turn.ending in TRIED_AGAIN:
        return tried_enough
    return not turn.fault and (turn.ending in USES_A_ROUND or turn.ending in GIVEN_UP_AT_ONCE)
