"""Drawing missions from the purpose: when the planner is asked, and what is made of its answer."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from actors.schemas import schema_of
from events.base import Event
from events.missions import MissionEnded
from events.owner import Announced, Chore, MissionQueued
from events.proposals import Beginning, Proposal, Refill, Retrospect
from events.purpose import CourseReviewed, PlannerIdled, PurposeDrawn
from projections import briefing
from projections.briefing import line
from projections.mission import Mission
from projections.proposals import ANSWERS, extended_check, proposals_in
from projections.purpose import REVIEW_EVERY
from projections.recent import recent_missions
from projections.standing import BEGIN, REFILL, RETROSPECT
from projections.state import State

FAULTS_MAX = 2
PARKED_MAX = 5  # So many of the planner's missions wait for the owner that more would not help.
COMPARED_WITH = 200  # The latest missions. Older work may well need doing again.
TITLE_CHARS, DESCRIPTION_CHARS, CRITERIA_MAX = 100, 4000, 10
GUIDE_CHARS = 20_000
FINDINGS_MAX = 3
REALIGNING_PRIORITY = 1000
SUPERSEDED = "the purpose has changed"
FILLER = frozenset({"a", "an", "the", "for", "of", "to", "and", "new", "also", "some"})
NO_CHECK = "there is no check command. Run `automata configure --test CMD`, then start again"


def ask(state: State, task: str, goal: str, letter: str = "P", **values: str) -> list[Event]:
    chore = Chore(task, briefing.for_planner(state) | values, schema_of(ANSWERS[task]))
    settings = replace(state.settings, on_limit="wait")  # Nobody would ever reopen it.
    name = state.next_id(letter)
    return [MissionQueued(name, goal, settings, policy=state.policy, source="planner", chore=chore)]


def begin(state: State) -> list[Event]:
    purpose = state.purpose
    if not purpose.revisions or purpose.drawn or purpose.idle:
        return []
    return _cannot_plan(state) or ask(state, BEGIN, "drawing a strategy from your words")


def review(state: State) -> list[Event]:
    if not state.purpose.drawn or state.purpose.unreviewed < REVIEW_EVERY:
        return []
    return ask(state, RETROSPECT, f"reviewing the last {REVIEW_EVERY} missions")


def refill(state: State) -> list[Event]:
    purpose = state.purpose
    ours = [m for m in state.live_missions() if not (m.queued.in_place or m.queued.chore)]
    busy = sum(mission.slot is not None for mission in ours)
    waiting = [mission for mission in ours if mission.slot is None and not mission.ended]
    if not purpose.drawn or busy >= state.settings.workers:
        return []
    if any(busy or _is_ready(state, mission) for mission in waiting):
        return []
    if purpose.idle and (busy or purpose.idle.faulty or not purpose.news):
        return []
    if sum(bool(m.ended) and m.queued.source != "owner" for m in ours) >= PARKED_MAX:
        return []
    return _cannot_plan(state) or ask(state, REFILL, "choosing the next missions")


def _is_ready(state: State, mission: Mission) -> bool:
    return all(state.missions[name].outcome == "passed" for name in mission.queued.depends_on)


def _cannot_plan(state: State) -> list[Event]:
    if not state.settings.test.strip():
        return idle(NO_CHECK, faulty=True)
    return []


def idle(reason: str, *, faulty: bool = False) -> list[Event]:
    return [PlannerIdled(reason, faulty), Announced(f"The planner is idle, at no cost: {reason}")]


def after_fault(state: State, fault: str) -> list[Event]:
    if state.purpose.faults + 1 < FAULTS_MAX:
        return []
    return idle(f"{fault}. `automata resume` tries again", faulty=True)


def withdraw(state: State) -> list[Event]:
    """A planner's mission that has not started and no longer makes sense."""
    stated = state.purpose.revisions[-1].seq if state.purpose.revisions else 0
    for mission in state.live_missions():
        if (
            mission.epoch
            or mission.queued.chore
            or mission.queued.source not in ("planner", "review")
        ):
            continue
        if mission.queued.cause < stated:
            return [MissionEnded(mission.id, "cancelled", SUPERSEDED)]
        for needed in map(state.missions.__getitem__, mission.queued.depends_on):
            if needed.outcome not in (None, "passed", "blocked"):
                return [MissionEnded(mission.id, "cancelled", f"{needed.id} did not pass")]
    return []


def take_beginning(state: State, answer: Beginning) -> list[Event]:
    purpose = answer.purpose.strip() or state.purpose.text
    drawn = PurposeDrawn(
        purpose[: briefing.PURPOSE_CHARS],
        answer.strategy.strip()[: briefing.STRATEGY_CHARS],
        answer.claude_md.strip()[:GUIDE_CHARS],
    )
    told = Announced(f"The purpose, as the planner reads it: {drawn.purpose}")
    return [drawn, told, *take_refill(state, Refill(answer.missions, ""))]


def take_refill(state: State, answer: Refill) -> list[Event]:
    if queued := enqueue(state, proposals_in(answer), "planner"):
        return queued
    if answer.missions:
        return idle("it proposed only what has been done or tried")
    return idle(line(answer.reason) or "it found nothing worth doing")


def take_retrospect(state: State, answer: Retrospect) -> list[Event]:
    def kept(items: Sequence[str], most: int) -> tuple[str, ...]:
        return tuple(filter(None, map(line, items)))[:most]

    drift, assessment = line(answer.drift), line(answer.assessment, 1000)
    drift = "" if drift.lower().strip(".") in ("no", "none", "no drift", "n/a") else drift
    findings = kept(answer.findings, FINDINGS_MAX)
    reviewed = CourseReviewed(
        assessment, drift, findings, kept(answer.lessons, briefing.LESSONS_MAX)
    )
    if not drift:
        return [reviewed, Announced(f"Review: {assessment}")]
    plain = Proposal("Bring the work back to its purpose", f"A review found: {drift}", (), "", ())
    queued = enqueue(state, proposals_in(answer), "review") or enqueue(state, [plain], "review")
    first = (
        f"\n{state.next_id('M')} realigns it, ahead of the planner's missions." if queued else ""
    )
    return [reviewed, Announced(f"The work has drifted from the purpose: {drift}{first}"), *queued]


def enqueue(state: State, proposals: Sequence[Proposal], source: str) -> list[Event]:
    assert state.supervisor
    known = _known(state, only_open=source != "planner")
    names: dict[int, str] = {}
    events: list[Event] = []
    for number, proposal in enumerate(proposals, 1):
        title = line(proposal.title, TITLE_CHARS)
        goal = proposal.description.strip()[:DESCRIPTION_CHARS] or title
        gists = {gist(title), gist(goal)} - {""}
        if not gists or gists & known:
            continue
        known |= gists
        name, added = state.next_id("M", skip=len(names)), proposal.check
        if objection := (state.purpose.objections or {}).get(added):
            refused = f"{name} has your check alone. The planner's `{line(added)}` was refused"
            events.append(Announced(f"{refused}: {objection}"))
            added = ""
        test = extended_check(state.settings.test, added)
        events.append(
            MissionQueued(
                name,
                goal,
                replace(state.supervisor.settings, test=test),
                policy=state.policy,
                title=title,
                criteria=tuple(filter(None, map(line, proposal.criteria[:CRITERIA_MAX]))),
                priority=REALIGNING_PRIORITY if source == "review" else 0,
                depends_on=tuple(names[n] for n in sorted(set(proposal.after)) if n in names),
                source=source,
            )
        )
        names[number] = name
    return events


def _known(state: State, *, only_open: bool) -> set[str]:
    earlier = [] if only_open else recent_missions(state, COMPARED_WITH)[0]
    return {
        gist(text)
        for mission in (*earlier, *state.live_missions())
        if not mission.queued.chore and not (mission.ended and mission.ended.reason == SUPERSEDED)
        for text in (mission.title, mission.queued.goal)
    }


def gist(text: str) -> str:
    """Equal for wordings that differ only in case, punctuation, plurals and filler."""
    words = re.findall(r"\w[\w+#]*", text[:DESCRIPTION_CHARS].casefold())
    last = len(words) - 1  # "Add plan A" keeps its A.
    kept = (word for place, word in enumerate(words) if word not in FILLER or place == last)
    return " ".join(word.removesuffix("s") for word in kept)
