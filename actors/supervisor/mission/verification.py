"""Green work and its goal: the judge's verdict, and what happens when there is none."""

from actors.supervisor.mission import appeals, judge, steps
from events.base import Event
from events.causes import endings
from events.causes.requests import AcceptanceAsked, JudgeUndecided
from events.check_results import FullResult
from events.missions import MissionEnded, VerdictMissing
from projections.mission import Mission
from projections.rules.judging import verifies
from projections.rulings import Ruling
from projections.state import State


def before_passing(state: State, mission: Mission, check: FullResult, now: float) -> list[Event]:
    """The next step towards a verdict. Only for work that `is_cleared` does not let through."""
    if asked := [r for r in state.requests_of(mission.id) if r.kind == "unverified"]:
        return [MissionEnded(mission.id, "blocked", asked[0].text)]
    ruling = judge.goal_ruling(mission)
    if ruling or not verifies(mission.settings):
        return appeals.block(state, mission, "unverified", _question(mission, check, ruling))
    if mission.settings.verify_spec is True:
        turn = steps.finished_turn(mission, "verifier")
        if turn and mission.turns.setbacks >= judge.ATTEMPTS:
            return steps.give_up(mission, "failed", endings.NoVerdict(turn.ending))
    elif judge.is_capped(state, mission, now) and not _is_worth_more_money(mission, check):
        return [VerdictMissing(mission.id, "capped", on_goal=True)]
    return judge.ask(state, mission, now)


def is_cleared(mission: Mission, check: FullResult) -> bool:
    """Whether green work may pass: it has a verdict, the owner's yes, or no need of either."""
    ruling = judge.goal_ruling(mission)
    if ruling and ruling.outcome != "undecided":
        return ruling.approved
    if not ruling and verifies(mission.settings):
        return False
    return not (ruling and ruling.why == "unsure") and not _needs_verdict(mission, check)


def _is_worth_more_money(mission: Mission, check: FullResult) -> bool:
    """Turns that were wasted on a red suite may be what left no room for the judge."""
    return _needs_verdict(mission, check) or mission.checks.preview_misled


def _needs_verdict(mission: Mission, check: FullResult) -> bool:
    suspect = check.signs and mission.settings.test_changes  # 0.1.0 knew no signs.
    return bool(suspect or mission.turns.no_test or _last_rejection(mission))


def _last_rejection(mission: Mission) -> str:
    """Its reason. An owner who has turned the verifier off since has set it aside."""
    rulings = mission.checks.rulings if mission.settings.verify_spec else ()
    rejections = [each for each in rulings if each.about == "goal" and each.is_refusal]
    return next((each.reason or each.criterion or "no reason" for each in reversed(rejections)), "")


def _question(mission: Mission, check: FullResult, ruling: Ruling | None) -> AcceptanceAsked:
    why, detail = (ruling.why, ruling.reason) if ruling else (None, "")
    return AcceptanceAsked(
        mission.id,
        JudgeUndecided(why or "not_asked", detail),
        check.signs,
        mission.turns.no_test,
        _last_rejection(mission),
    )
