"""A planner task's prompt and the schema of its answer, made from its kind and its facts."""

import re
from typing import Any

import msgspec

from actors.runtime.owner import mission_id
from actors.runtime.prompts.library import NAMES, Prompts
from events.owner import PlannerTaskKind, TaskFacts
from events.proposals import Reading
from projections.mission import Mission
from projections.purpose import IMPROVE
from projections.recent import recent_missions
from projections.rules import allowed_changes
from projections.rules.proposals import ANSWERS
from projections.state import State
from projections.text.briefing import for_planner, line, listing
from projections.text.chat_messages import overview
from projections.text.json_reports import mission_report
from toolkit.schemas import schema_of

EXAMPLES_TOLD, ATTEMPTS_TOLD, MISSIONS_TOLD = 5, 8, 10
MISSION_CHARS = 2000


def briefing(state: State, mission: Mission, now: float) -> dict[str, str]:
    """The prompt's values that come from the state. Empty for a mission of another kind."""
    task = mission.queued.planner_task
    if not task:
        return {}
    if task.kind == "understand":
        return _about_message(state, mission.queued.goal, task.facts, now)
    if task.kind == IMPROVE:
        return for_planner(state) | _about_problem(state, mission, task.facts.key)
    return for_planner(state)


def prompt(prompts: Prompts, kind: PlannerTaskKind, values: dict[str, str]) -> str:
    if kind == IMPROVE:
        texts = (f'<prompt name="{name}">\n{prompts.text(name)}\n</prompt>' for name in NAMES)
        values = values | {"prompts": "\n".join(texts)}
    elif kind in ANSWERS:
        values = values | {"proposing": prompts.text("proposing")}
    return prompts.fill(kind, **values)


def schema(kind: PlannerTaskKind) -> dict[str, Any]:
    return schema_of(ANSWERS.get(kind, Reading))


def _about_problem(state: State, mission: Mission, key: str) -> dict[str, str]:
    problem = mission.queued.goal
    if met := [f for f in state.health.frictions if f.key == key and f.mission]:
        problem += "\n" + listing(f"{f.mission} {f.detail}" for f in met[-EXAMPLES_TOLD:])
    earlier = [each for each in state.improvements.latest.values() if each.id != mission.id]
    attempts = listing(
        f"{each.target or 'nothing'} for {line(each.problem, 80)} was {each.status}. {each.verdict}"
        for each in earlier[-ATTEMPTS_TOLD:]
    )
    policy = state.improvements.value_of("policy", state.policy)
    return {
        "problem": problem,
        "attempts": attempts,
        "policy": policy[: allowed_changes.OTHER_CHARS_MAX],
        "allowed": allowed_changes.describe(state),
    }


def _about_message(state: State, words: str, facts: TaskFacts, now: float) -> dict[str, str]:
    context = f"It is in the thread of {facts.topic}. " if facts.topic else ""
    if facts.is_question:
        context += "The owner says that it is a question."
    work = _record_of_work(state, now, f"{words} {facts.topic}")
    return {"message": words, "context": context, "work": work, "command": facts.command}


def _record_of_work(state: State, now: float, named_in: str) -> str:
    """The overview, then the records of the missions that are named and of the latest ones."""
    names = map(mission_id, re.findall(r"M-?\d{1,9}", named_in.upper())[:MISSIONS_TOLD])
    named = [state.missions[name] for name in names if name in state.missions]
    latest = recent_missions(state, MISSIONS_TOLD)[0][-MISSIONS_TOLD:]
    told = {mission.id: mission for mission in (*named, *latest)}
    reports = (
        mission_report(state, mission)
        | {"goal": mission.queued.goal[:300], "agent_said": mission.turns.summary[:500]}
        for mission in told.values()
    )
    lines = (msgspec.json.encode(report).decode()[:MISSION_CHARS] for report in reports)
    return "\n".join([overview(state, now), *lines])
