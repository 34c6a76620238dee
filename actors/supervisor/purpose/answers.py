"""What follows from a planner's answer: a purpose, missions, a review, or idling."""

from collections.abc import Sequence

from actors.supervisor.purpose.enqueuing import enqueue, plain_proposal
from actors.supervisor.purpose.planning import idle
from actors.supervisor.purpose.rulings import propose_guidance
from events.base import Event
from events.causes.base import Quote
from events.causes.news import Drifted, OnCourse, PurposeRead
from events.causes.planning import NothingToDo, NothingUsable, OnlyRepeats, PlannerKeptFailing
from events.owner import Announced, MissionQueued
from events.proposals import InitialPlan, Refill, Retrospective
from events.purpose import CourseReviewed, PurposeDrawn
from projections.rules.allowed_changes import CLAUDE_MD_CHARS
from projections.rules.proposals import PROPOSALS_MAX, proposals_in
from projections.state import State
from projections.text.briefing import LESSONS_MAX, PURPOSE_CHARS, STRATEGY_CHARS, line

FAULTS_MAX = 2
ASSESSMENT_CHARS = 1000
FINDINGS_MAX = 3
NO_DRIFT = ("", "no", "none", "no drift", "n/a")


def take_beginning(state: State, answer: InitialPlan) -> list[Event]:
    purpose = answer.purpose.strip() or state.purpose.text
    drawn = PurposeDrawn(
        purpose[:PURPOSE_CHARS],
        answer.strategy.strip()[:STRATEGY_CHARS],
        answer.claude_md.strip()[:CLAUDE_MD_CHARS],
    )
    told = Announced(PurposeRead(drawn.purpose))
    return [drawn, told, *take_refill(state, Refill(answer.missions, reason=""))]


def take_refill(state: State, answer: Refill) -> list[Event]:
    return [*propose_guidance(state, answer.strategy), *_missions_or_idling(state, answer)]


def is_all_for_now(state: State, events: Sequence[Event]) -> bool:
    """Whether the planner, having answered with these, would only repeat itself if asked again.

    It may have more to give only if it gave all that it could, and none waits for older work.
    """
    queued = [event for event in events if isinstance(event, MissionQueued)]
    needed = (state.missions.get(name) for event in queued for name in event.depends_on)
    return len(queued) < PROPOSALS_MAX or any(m and m.outcome != "passed" for m in needed)


def _missions_or_idling(state: State, answer: Refill) -> list[Event]:
    if queued := enqueue(state, proposals_in(answer), "planner"):
        return queued
    if answer.missions:
        return idle(OnlyRepeats())
    reason = line(answer.reason)
    return idle(Quote(reason) if reason else NothingToDo())


def take_retrospect(state: State, answer: Retrospective) -> list[Event]:
    drift = line(answer.drift)
    reviewed = CourseReviewed(
        line(answer.assessment, ASSESSMENT_CHARS),
        drift="" if drift.lower().strip(".") in NO_DRIFT else drift,
        findings=_lines(answer.findings)[:FINDINGS_MAX],
    )
    guidance = propose_guidance(state, answer.strategy, _lines(answer.lessons)[:LESSONS_MAX])
    if not reviewed.drift:
        return [reviewed, Announced(OnCourse(reviewed.assessment)), *guidance]
    spare = plain_proposal("Bring the work back to its purpose", f"A review found: {drift}")
    queued = enqueue(state, proposals_in(answer), "review") or enqueue(state, [spare], "review")
    told = Drifted(drift, state.next_id("M") if queued else "")
    return [reviewed, Announced(told), *guidance, *queued]


def after_fault(state: State, fault: NothingUsable) -> list[Event]:
    """Ask the planner again after an unusable answer, or stop asking.

    A planner that gave nothing to use is asked again, but not for ever.
    """
    if state.purpose.faults + 1 < FAULTS_MAX:
        return []
    return idle(PlannerKeptFailing(fault), faulty=True)


def _lines(items: Sequence[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(line, items)))
