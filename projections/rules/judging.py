"""Who rules on a mission's work and on its changed tests, and whose words a ruling may cite."""

from typing import Literal

from events.causes.rulings import ChangeFact
from events.check_results import FullResult, JudgedResult, QuickResult
from events.settings import Settings
from projections.mission import Mission
from projections.rules.roles import role_config
from toolkit.integrity.weakening import Weakening

OWNERS_ALONE: frozenset[ChangeFact] = frozenset({"narrowed", "red_at_start", "skipped_failing"})
NEED_OWNERS_WORDS: frozenset[ChangeFact] = frozenset({"old_fails", "old_unknown"})
PLANNERS_SOURCES = ("planner", "review", "improvement")


def has_judge(settings: Settings) -> bool:
    """A plain command is not known to be able to judge, so it does only when asked to."""
    asked = settings.verify_spec is True or settings.verify_cmd or settings.verify_agent
    return bool(asked) or role_config(settings, "verifier").agent != "command"


def verifies(settings: Settings) -> bool:
    """Whether the judge rules on the goal."""
    return bool(settings.verify_spec) and has_judge(settings)


def is_planners(mission: Mission) -> bool:
    return mission.queued.source in PLANNERS_SOURCES


def facts_of(check: JudgedResult) -> dict[Weakening, ChangeFact]:
    """Empty for a check that recorded none."""
    return dict(zip(check.weakenings, check.change_facts.facts, strict=False))


def awaits_ruling(check: object) -> bool:
    """Whether nothing but changes to the tests keeps a full check from being green."""
    return isinstance(check, FullResult) and check.otherwise_green


def leads_to_full(check: object) -> bool:
    """Whether it is a quick check that has found nothing which the full one could not settle."""
    if not isinstance(check, QuickResult):
        return False
    return check.green or (check.otherwise_green and not is_owners_alone(check))


def is_owners_alone(check: JudgedResult) -> bool:
    """Whether a change to the tests is of a kind that no judge may approve."""
    facts = check.change_facts.facts
    return not (facts and OWNERS_ALONE.isdisjoint(facts))


def was_declined(mission: Mission, check: JudgedResult) -> bool:
    """Whether the owner has said no to one of the check's changes."""
    declined = (each for each in mission.checks.rulings if each.outcome == "declined")
    return any(not set(each.weakenings).isdisjoint(check.weakenings) for each in declined)


def who_rules(mission: Mission, check: JudgedResult) -> Literal["judge", "owner"]:
    """On the check's changed tests. One that is the owner's makes them all the owner's."""
    settings, facts = mission.settings, set(check.change_facts.facts)
    if is_owners_alone(check) or was_declined(mission, check) or settings.test_changes == "owner":
        return "owner"
    if facts == {"own"}:
        return "judge"
    # A change that no agent made is the owner's own, and a refusal would have the agent undo it.
    by_agent = not mission.checks.weakened_between_turns
    return "judge" if settings.test_changes == "judge" and by_agent else "owner"


def citable_words(mission: Mission, check: JudgedResult) -> list[str]:
    """The texts from which the judge may quote what requires a change of behaviour."""
    said = [message.text for message in mission.messages.received]
    said += [remark.text for remark in mission.remarks if remark.trusted]
    said += [comment.text for comment in mission.pull.asked_for]
    if (whole := mission.whole) and whole.source not in PLANNERS_SOURCES:
        said += [whole.goal, *whole.criteria]
    if is_planners(mission) and not check.change_facts.by_fleet:
        return said
    return [mission.queued.goal, *mission.queued.criteria, *said]
