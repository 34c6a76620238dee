"""Briefing a reviewer with facts, vetting its directions, and measuring what they changed."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec

from actors.trigger.facts import facts_of
from events.base import Event
from events.causes.endings import ReviewBrokeOff, ReviewUnusable
from events.check_results import HindsightResult, JudgedResult
from events.opinions import DirectionsGiven, OpinionDropped, ReviewBriefed, TriggerMeasured
from events.values import Direction, Opinion
from projections.analysis import Analysis, topic_areas
from projections.effectiveness import Effectiveness, lenses_of, ranking
from projections.mission import Mission
from projections.mission_checks import SecondOpinion
from projections.rules.hindsight import has_new_tests
from projections.rules.judging import leads_to_full
from projections.state import State
from projections.text.formatting import one_line

DIRECTIONS_MAX = 3
DIRECTION_CHARS = 600
RECORD_MAX = 8
FINDINGS = {
    True: "found a real defect",
    False: "the tests that it led to passed on the earlier code too",
    None: "no new test shows whether it was a defect",
}
QUOTE_CHARS_MIN = 4


def decide(state: State, lenses: tuple[str, ...]) -> list[Event]:
    moves = (_move(state, mission, lenses) for mission in state.live_missions())
    return [move for move in moves if move]


def _move(state: State, mission: Mission, lenses: tuple[str, ...]) -> Event | None:
    opinion, check = mission.checks.opinion, mission.checks.shown
    if not opinion or not check or mission.cancelling:
        return None
    analysis, record = state.analyses[mission.id], state.effectiveness
    if opinion.stage == "requested":
        facts = tuple(facts_of(mission, check, analysis))
        return ReviewBriefed(mission.id, facts, ranking(record, lenses), tuple(_record(record)))
    if opinion.stage == "reviewed":
        return _vet(mission.id, opinion)
    if _can_measure(mission, opinion, check):
        return _measure(mission, opinion, check, analysis)
    return None


def _can_measure(mission: Mission, opinion: SecondOpinion, check: JudgedResult) -> bool:
    """Whether the directions' round is checked, and its new tests were tried in hindsight."""
    if opinion.stage != "followed":
        return opinion.stage == "checked"
    more_checks = mission.checks.unchecked or mission.effect.pending or leads_to_full(check)
    return not (more_checks or has_new_tests(opinion, check))


def _record(record: Effectiveness) -> Iterator[str]:
    for past in record.latest(RECORD_MAX):
        found, said = FINDINGS[past.defect_found], one_line(past.directions[0].direction, 160)
        yield f"{', '.join(lenses_of(past))}: {found} ({said})"


def _vet(mission: str, opinion: SecondOpinion) -> Event:
    """The reviewer's directions that are fit to pass on.

    A direction is kept only if it names one of the lenses and rests on one of the facts.
    """
    review, brief = opinion.review, opinion.brief
    assert review
    assert brief
    if review.ending != "completed":
        return OpinionDropped(mission, ReviewBrokeOff(review.ending, review.detail))
    try:
        offered = msgspec.convert(review.answer, Opinion).directions
    except msgspec.ValidationError:
        return OpinionDropped(mission, ReviewUnusable())
    kept = [
        Direction(offer.lens, fact, offer.direction.strip()[:DIRECTION_CHARS])
        for offer in offered
        if offer.lens in brief.lenses and offer.direction.strip()
        if (fact := _cited(offer.fact, brief.facts))
    ][:DIRECTIONS_MAX]
    return DirectionsGiven(mission, tuple(kept), dropped=len(offered) - len(kept))


def _cited(citation: str, facts: Sequence[str]) -> str | None:
    """The fact that is named by its id, or quoted."""
    if found := re.match(r"\W*F(\d{1,4})\b", citation):
        return facts[int(found[1]) - 1] if 0 < int(found[1]) <= len(facts) else None
    quoted = citation.strip()
    return next((fact for fact in facts if len(quoted) >= QUOTE_CHARS_MIN and quoted in fact), None)


def _measure(
    mission: Mission, opinion: SecondOpinion, check: JudgedResult, after: Analysis
) -> TriggerMeasured:
    new_files = sorted(set(after.files) - set(opinion.files))
    new_areas = sorted(topic_areas(after.files).keys() - topic_areas(opinion.files).keys())
    new_calls = max(after.call_count - opinion.calls, 0)  # A retry may begin a new analysis.
    return TriggerMeasured(
        mission.id,
        opinion.directions,
        effectiveness(len(new_files), len(new_areas), new_calls),
        tuple(new_files),
        tuple(new_areas),
        new_calls,
        round(mission.spending.cost_usd - opinion.cost_before, 6),
        tuple(test.name for test in opinion.tests_added(check)),
        _found_a_defect(opinion.hindsight),
    )


def _found_a_defect(hindsight: HindsightResult | None) -> bool | None:
    """Whether the new tests turn the check red on the code from before the second opinion.

    None if no test was added, or the added ones could not be run on the old code.
    """
    if hindsight and (hindsight.failing or hindsight.confirmed):
        return True
    return False if hindsight and hindsight.green else None


def effectiveness(files: int, areas: int, calls: int) -> Literal["high", "medium", "low"]:
    """How much a second opinion changed, by the files, areas and calls that were new after it."""
    if files >= 3 or areas:
        return "high"
    return "medium" if files or calls >= 5 else "low"
