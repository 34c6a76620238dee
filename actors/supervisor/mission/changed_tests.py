"""A check with changed tests: whether the judge rules, the owner is asked, or the agent goes on."""

from typing import Literal

from events.causes.requests import (
    AgentAsks,
    JudgeRefused,
    JudgeUndecided,
    TestChangeAsked,
    WeakenedBetweenTurns,
)
from events.check_results import JudgedResult
from projections.mission import Mission
from projections.rules.judging import awaits_ruling, has_judge, was_declined, who_rules

Step = TestChangeAsked | Literal["judge", "agent"]


def next_step(mission: Mission, check: JudgedResult) -> Step:
    """The question for the owner, or who else has the next turn."""
    appeal, checks, changes = mission.turns.appeal, mission.checks, check.weakenings
    said: AgentAsks | WeakenedBetweenTurns | None = None
    if checks.weakened_between_turns:
        said = WeakenedBetweenTurns()
    elif appeal and appeal.status == "test_change":
        said = AgentAsks(appeal.detail or appeal.summary)
    mode = mission.settings.test_changes
    if not (said or (mode and awaits_ruling(check))):
        return "agent"
    if who_rules(mission, check) == "owner":
        # Unannounced, these are the usual cheats. The agent is told, and may then insist.
        wants_all = mode == "owner" and not was_declined(mission, check)
        return TestChangeAsked(said, changes) if said or wants_all else "agent"
    if not awaits_ruling(check):
        return "agent"  # No ruling could make this check green.
    ruling = checks.ruling("tests")
    if not ruling or not set(ruling.weakenings) >= set(changes):
        if checks.verdict and not checks.verdict.approved:
            return "agent"  # The work is rejected, whatever holds of its tests.
        own = said and set(check.change_facts.facts) == {"own"}
        if has_judge(mission.settings) or own:
            return "judge"
        return TestChangeAsked(said, changes, JudgeUndecided("not_asked"))
    if ruling.why:
        return TestChangeAsked(said, changes, JudgeUndecided(ruling.why, ruling.reason))
    if said and _insists(mission, check):
        return TestChangeAsked(said, changes, JudgeRefused(ruling.reason))
    return "agent"


def _insists(mission: Mission, check: JudgedResult) -> bool:
    """Whether the agent asked for a change after it had been told of that change's refusal."""
    places = {(change.path, change.test) for change in check.weakenings}
    return any(
        each.outcome == "rejected"
        and each.seq < mission.turns.worked
        and any((change.path, change.test) in places for change in each.weakenings)
        for each in mission.checks.rulings
    )
