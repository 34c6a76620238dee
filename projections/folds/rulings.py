"""How the judge's rulings, and the owner's on the same questions, change a mission."""

from msgspec.structs import replace

from events.check_results import FullResult
from events.missions import SpecVerified, TestChangeRuled, VerdictMissing
from events.owner import RequestAnswered, RequestOpened
from projections.folds.checks import close_rejected
from projections.folds.fold import Fold
from projections.mission import Mission
from projections.rulings import Ruling

fold: Fold[Mission] = Fold()
RULINGS_MAX = 100


@fold.on
def record_test_change_ruled(mission: Mission, event: TestChangeRuled) -> None:
    ruling = Ruling("tests", "approved" if event.approved else "rejected", event.seq)
    words = {"criterion": event.criterion, "reason": event.reason}
    _record(mission, replace(ruling, weakenings=event.weakenings, **words))
    if event.approved:
        mission.checks.approve(event.weakenings, "arbiter", **words)
        mission.settle_appeal()
        mission.checks.unchecked = True
    else:
        mission.checks.weakened_between_turns = False


@fold.on
def record_spec_verified(mission: Mission, event: SpecVerified) -> None:
    outcome = Ruling("goal", "approved" if event.approved else "rejected", event.seq)
    _record(mission, replace(outcome, criterion=event.criterion, reason=event.reason))
    if not event.approved:
        close_rejected(mission, event.criterion)


@fold.on
def record_verdict_missing(mission: Mission, event: VerdictMissing) -> None:
    ruling = Ruling("goal", "undecided", event.seq, reason=event.detail, why=event.why)
    if event.on_goal:
        _record(mission, ruling)
    if event.weakenings:
        _record(mission, replace(ruling, about="tests", weakenings=event.weakenings))
    mission.turns.trouble = None


def _record(mission: Mission, ruling: Ruling) -> None:
    checks, turn = mission.checks, mission.turns.last_request
    ruling = replace(ruling, work=checks.shown_work, asked=turn.seq if turn else 0)
    checks.rulings = (*checks.rulings[-RULINGS_MAX:], ruling)
    mission.turns.last_turn, mission.turns.setbacks = None, 0


def note_answer(mission: Mission, request: RequestOpened, answer: RequestAnswered) -> None:
    """A yes to changed tests overrules the judge's word on them, and so on that tree.

    It does not cover signs of gaming, which that question does not show.
    """
    on_goal = mission.checks.ruling("goal")
    ruling = Ruling("goal", "accepted" if answer.approved else "declined", answer.seq)
    if request.kind == "unverified":
        _record(mission, replace(ruling, reason=answer.reason))
    elif request.kind == "test_change" and not answer.approved:
        _record(mission, replace(ruling, about="tests", weakenings=request.weakenings))
    elif request.kind == "test_change" and on_goal and not on_goal.approved:
        on_tests = mission.checks.ruling("tests")
        if on_tests and (on_tests.outcome == "rejected" or on_tests.why == "unsure"):
            check = mission.checks.last
            is_suspect = isinstance(check, FullResult) and check.signs
            undecided = replace(ruling, outcome="undecided", why="unsure", reason=on_goal.reason)
            _record(mission, undecided if is_suspect else ruling)
