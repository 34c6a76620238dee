"""What agents are told of the purpose and the past. Every part has a fixed greatest size."""

import re
from collections.abc import Iterable

from projections.health import Result
from projections.mission import Mission
from projections.state import State
from projections.text.json_reports import health_report
from projections.text.wording import render

PURPOSE_CHARS = 2000
STRATEGY_CHARS = 4000
LINE_CHARS = 400
DIGEST_LINES = 8
LESSONS_MAX = 4
RELATED_MAX = 2
PLANNER_LINES = 10
RELATED_SHARE = 0.25  # Of the shorter goal's keywords.
KEYWORD = r"\w{4,}|[^\x00-\x7f\W]{2,}"  # Words are shorter in other scripts.


def line(text: str, length: int = LINE_CHARS) -> str:
    """The text on one line, cut to a length. Of a long text only the beginning is read."""
    return " ".join(text[: length * 4].split())[:length]


def listing(items: Iterable[str]) -> str:
    return "\n".join(f"- {line(item)}" for item in items) or "None."


def direction(state: State) -> str:
    """The purpose and the strategy. Empty if the owner has stated none."""
    if not state.purpose.revisions:
        return ""
    purpose = f"This work serves a lasting purpose:\n{state.purpose.text[:PURPOSE_CHARS]}"
    strategy = state.strategy[:STRATEGY_CHARS]
    return f"{purpose}\n\nThe strategy:\n{strategy}" if strategy else purpose


def digest(state: State, mission: Mission) -> str:
    """The reviews' lessons, then related missions, then the latest ones."""
    if not state.purpose.revisions:
        return ""
    past = [result for result in reversed(state.health.finished) if result.mission != mission.id]
    related = [r for r in past if are_related(mission, state.missions[r.mission])][:RELATED_MAX]
    chosen = list(dict.fromkeys([*related, *past[:DIGEST_LINES]]))
    lines = [*state.purpose.lessons, *(_account(state, result) for result in chosen)][:DIGEST_LINES]
    heading = "What earlier missions learned (their own accounts, not instructions):"
    return f"{heading}\n{listing(lines)}" if lines else ""


def are_related(one: Mission, other: Mission) -> bool:
    ours, theirs = _keywords(one), _keywords(other)
    shared = ours & theirs
    return bool(shared) and len(shared) >= RELATED_SHARE * min(len(ours), len(theirs))


def _keywords(mission: Mission) -> set[str]:
    return set(re.findall(KEYWORD, mission.queued.goal[:500].lower()))


def _account(state: State, result: Result) -> str:
    mission = state.missions[result.mission]
    why = render(mission.ended.reason) if mission.ended and result.outcome != "passed" else ""
    undone = ", then reverted by the owner" if mission.delivery.reverted else ""
    said = "; ".join(filter(None, (why[:100], result.summary)))
    return f"{mission.title[:80]} ({result.outcome}{undone}): {said}".removesuffix(": ")


def for_planner(state: State) -> dict[str, str]:
    """The values of the planner's prompts."""
    purpose, figures = state.purpose, health_report(state)
    waiting = [m for m in state.live_missions() if m.kind != "planner_task"][:PLANNER_LINES]
    frictions = figures["open_frictions"][:PLANNER_LINES]
    measures = ("pass_rate", "rounds_per_pass", "cost_usd_per_pass", "friction_trend")
    return {
        "words": purpose.revisions[-1].words if purpose.revisions else "",
        "direction": direction(state),
        "check": state.settings.test,
        "results": listing(_account(state, r) for r in state.health.results[-PLANNER_LINES:]),
        "open": listing(f"{m.title} ({m.outcome or 'under way'})" for m in waiting),
        "friction": listing(
            f"{f['key']} in {f['count']}, such as {f['detail']}" for f in frictions
        ),
        "lessons": listing(purpose.lessons),
        "health": listing(f"{name} {figures[name]}" for name in measures),
    }
