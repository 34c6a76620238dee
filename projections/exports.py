"""Projections as the files under `.automata/`, and as the objects that `--json` prints."""

from typing import Any

import msgspec

from projections import analysis, effectiveness, health, purpose
from projections.mission import Mission
from projections.recent import recent_missions
from projections.state import State

EXPORTED_MAX = 200  # The file is rewritten as work goes on. Its history has the earlier ones.


def pretty(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def activity(state: State, mission: Mission) -> str:
    """What the mission is doing, in a word or two."""
    if mission.outcome and not mission.cancelling:
        return mission.outcome
    if mission.cancelling:
        return "cancelling"
    if mission.queued.in_place and not state.is_active(mission):
        return "interrupted"
    if turn := mission.turn:
        return turn.role if turn.role != "worker" else "working" if turn.round else "planning"
    if mission.pending:
        return "landing" if mission.landing else "checking"
    return "waiting" if mission.slot is not None else "queued"


def mission_report(state: State, mission: Mission) -> dict[str, Any]:
    ended, queued = mission.ended, mission.queued
    return {
        "mission": mission.id,
        "outcome": mission.outcome,
        "rounds": mission.rounds,
        "cost_usd": round(mission.cost_usd, 6),
        "evidence": ended.evidence if ended else (),
        "gaps": ended.gaps if ended else (),
        "reason": ended.reason if ended else mission.wait.reason if mission.wait else None,
        "state": activity(state, mission),
        "cost_estimated": mission.estimated,
        "tokens": state.cost.tokens.get(mission.id, 0),
        "agent": mission.settings.agent,
        "billing": mission.settings.billing,
        "title": mission.title,
        "goal": queued.goal,
        "criteria": queued.criteria,
        "test": mission.settings.test,
        "priority": queued.priority,
        "depends_on": queued.depends_on,
        "source": queued.source,
        "branch": mission.branch or None,
        "commit": mission.landed.commit if mission.landed else None,
        "reverted": mission.reverted,
    }


def status_report(state: State, limit: int | None = None) -> dict[str, Any]:
    missions = recent_missions(state, limit)[0] if limit else state.listed_missions()
    return {
        "missions": [mission_report(state, mission) for mission in missions],
        "cost_usd": round(state.cost.total_usd, 6),
    }


def exports(state: State) -> dict[str, bytes]:
    """Path below `.automata/` -> content."""
    files = {"state/missions.json": pretty(status_report(state, EXPORTED_MAX))}
    files["state/health.json"] = pretty(health.report(state))
    if state.purpose.revisions or state.improvements.latest:
        files["state/purpose.json"] = pretty(purpose.report(state))
    if latest := state.analyses.get(state.last_worker):
        files["run/session-analysis.json"] = pretty(analysis.report(latest))
    if (turn := state.last_report) and turn.report:
        files["state/session-summary.md"] = f"# {turn.mission}\n\n{turn.report.summary}\n".encode()
    if rows := [effectiveness.row(trigger) for trigger in state.effectiveness.triggers]:
        files["state/trigger-effectiveness.jsonl"] = msgspec.json.Encoder().encode_lines(rows)
    return files
