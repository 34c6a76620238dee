"""A mission as a row of any list."""

from typing import Any

from projections.mission import Mission
from projections.rules.splits import sharing_caps, tokens_against_cap, usd_against_cap
from projections.state import State
from projections.text.formatting import one_line
from projections.text.outlook import activity_now, next_step
from projections.text.stop_causes import stop_cause, undoing_text
from projections.text.wording import render

Json = dict[str, Any]


def mission_row(state: State, mission: Mission, running: bool) -> Json:
    cause, wait = stop_cause(state, mission), mission.wait
    return {
        "id": mission.id,
        "title": mission.title,
        "state": _state(state, mission, running),
        "onwards": next_step(state, mission, running),
        "rounds": mission.turns.rounds,
        "max_loops": mission.settings.max_loops,
        "cost_usd": mission.spending.cost_usd,
        "budget_usd": mission.settings.budget_usd,
        "usd_against_cap": usd_against_cap(state, mission),
        "shares_caps": len(sharing_caps(state, mission)) > 1,
        "tokens": tokens_against_cap(state, mission),
        "budget_tokens": mission.settings.budget_tokens,
        "estimated": mission.spending.estimated,
        "cause": cause.kind if cause else "",
        "reason": cause.text if cause else one_line(render(wait.reason), 200) if wait else "",
        "undone": undoing_text(state, mission),
        "time": (mission.ended or mission.queued).time,
    }


def _state(state: State, mission: Mission, running: bool) -> str:
    """An improvement's session passes by answering. What counts is what became of its change."""
    improvement = state.improvements.latest.get(mission.id)
    if improvement and mission.outcome == "passed":
        return improvement.status
    return activity_now(state, mission, running)
