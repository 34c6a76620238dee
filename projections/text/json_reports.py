"""Projections as the objects that `--json` prints."""

from collections import Counter
from typing import Any

from projections.analysis import timestamp
from projections.health import STALLS
from projections.improvements import Improvement
from projections.mission import Mission
from projections.recent import recent_missions
from projections.rules.standing import undone
from projections.state import State
from projections.text.pull_reports import pull_report
from projections.text.stop_causes import stop_cause
from projections.text.wording import render, render_all

RECENT_MISSIONS = 20


def activity(state: State, mission: Mission) -> str:
    """What the mission is doing, in a word or two."""
    if mission.outcome and not mission.cancelling:
        return mission.outcome
    if mission.cancelling:
        return "cancelling"
    if mission.kind == "run" and not state.is_active(mission):
        return "interrupted"
    if turn := mission.turn:
        return turn.role if turn.role != "worker" else "working" if turn.round else "planning"
    if mission.effect.pending:
        return "landing" if mission.delivery.landing else "checking"
    return "waiting" if mission.lease.slot is not None else "queued"


def mission_report(state: State, mission: Mission) -> dict[str, Any]:
    own = mission.delivery.delivered
    ended, queued, cause = mission.ended, mission.queued, stop_cause(state, mission)
    return {
        "mission": mission.id,
        "outcome": mission.outcome,
        "rounds": mission.turns.rounds,
        "cost_usd": round(mission.spending.cost_usd, 6),
        "evidence": render_all(ended.evidence) if ended else (),
        "gaps": render_all(ended.gaps) if ended else (),
        "reason": render(why.reason) if (why := ended or mission.wait) else None,
        "cause": cause and cause._asdict(),
        "state": activity(state, mission),
        "cost_estimated": mission.spending.estimated,
        "tokens": state.cost.tokens.get(mission.id, 0),
        "agent": mission.settings.agent,
        "billing": mission.settings.billing,
        "title": mission.title,
        "goal": queued.goal,
        "criteria": queued.criteria,
        "test": mission.check_line,
        "priority": queued.priority,
        "depends_on": queued.depends_on,
        "parts": mission.parts,
        "part_of": queued.part_of or None,
        "source": queued.source,
        "issue": queued.issue and {"number": queued.issue.number, "url": queued.issue.url},
        "deliver": mission.settings.deliver,
        "branch": own.branch if own else mission.delivery.branch or None,
        "base": own.base if own else mission.settings.base or None,
        "pushed": bool(own and own.pushed),
        "commit": mission.delivery.landed.commit if mission.delivery.landed else None,
        "pull_request": pull_report(state, mission),
        "reverted": mission.delivery.reverted,
        "rolled_back": undone(state, mission) == "rolled_back",
    }


def status_report(state: State, limit: int | None = None) -> dict[str, Any]:
    missions = recent_missions(state, limit)[0] if limit else state.listed_missions()
    return {
        "missions": [mission_report(state, mission) for mission in missions],
        "cost_usd": round(state.cost.total_usd, 6),
    }


def health_report(state: State) -> dict[str, Any]:
    """The fleet's health as JSON.

    The figures are over the latest missions. A pass bears the cost of the failures too.
    """
    health = state.health
    recent = health.finished[-RECENT_MISSIONS:]
    passes = sum(result.outcome == "passed" for result in recent)

    def per_pass(total: float) -> float | None:
        return round(total / passes, 4) if passes else None

    stalled = [state.missions[result.mission] for result in recent] + state.live_missions()
    return {
        "missions": len(recent),
        "pass_rate": round(passes / len(recent), 4) if recent else None,
        "rounds_per_pass": per_pass(sum(result.rounds for result in recent)),
        "cost_usd_per_pass": per_pass(sum(result.cost_usd for result in recent)),
        "merged_share": state.pulls.merged_share,
        "friction_trend": health.trend,
        "frictions": dict(Counter(key for result in recent for key in result.keys).most_common()),
        "open_frictions": [
            {"key": key, "count": len(met), "mission": met[-1].mission, "detail": met[-1].detail}
            for key, met in health.open_frictions().items()
        ],
        "stalled": [
            {"mission": mission.id, "title": mission.title, "reason": why}
            for mission in {each.id: each for each in stalled}.values()
            if (why := _why_stalled(state, mission))
        ],
    }


def _why_stalled(state: State, mission: Mission) -> str:
    if ended := mission.ended:
        return (
            f"{ended.outcome}: {render(ended.reason)}"
            if ended.outcome in (*STALLS, "blocked")
            else ""
        )
    if mission.turns.last_request and mission.turns.last_request.stuck:
        return "the same failure keeps coming"
    needed = (state.missions[name] for name in mission.queued.depends_on)
    held = (other for other in needed if other.outcome not in (None, "passed"))
    return next((f"waits for {other.id}, which is {other.outcome}" for other in held), "")


def purpose_report(state: State) -> dict[str, Any]:
    purpose = state.purpose
    return {
        "purpose": purpose.text or None,
        "strategy": state.strategy or None,
        "words": purpose.revisions[-1].words if purpose.revisions else None,
        "revisions": [
            {"time": timestamp(each.time), "words": each.words, "purpose": each.purpose or None}
            for each in purpose.revisions
        ],
        "idle": render(purpose.idle.reason) if purpose.idle else None,
        "lessons": purpose.lessons,
        "missions_until_review": max(state.settings.review_every - purpose.unreviewed, 0),
        "reviews": [
            {
                "time": timestamp(review.time),
                "assessment": review.assessment,
                "drift": review.drift or None,
                "findings": review.findings,
            }
            for review in purpose.reviews
        ],
        "improvements": [_improvement_report(each) for each in state.improvements.latest.values()],
    }


def _improvement_report(improvement: Improvement) -> dict[str, Any]:
    return {
        "id": improvement.id,
        "status": improvement.status,
        "problem": improvement.problem,
        "target": improvement.target or None,
        "reason": improvement.change.reason if improvement.change else None,
        "removed": improvement.words.removed if improvement.words else (),
        "added": improvement.words.added if improvement.words else (),
        "commit": improvement.commit or None,
        "verdict": improvement.verdict or None,
    }
