"""A planner task's prompt and the schema of its answer, made from its kind and its facts."""

import re
from typing import Any

from actors.runtime.owner import mission_id
from actors.runtime.prompts.library import Prompts
from events.causes.edits import ChangedWords
from events.owner import PlannerTaskKind, TaskFacts
from events.proposals import Reading
from events.purpose import GuidanceProposed
from projections.improvements import Improvement
from projections.mission import Mission
from projections.purpose import BEGIN, IMPROVE, JUDGE_CHANGE, REFILL, RETROSPECT, SPLIT
from projections.recent import recent_missions
from projections.rules import allowed_changes
from projections.rules.proposals import ANSWERS
from projections.rules.splits import PARTS_MAX
from projections.state import State
from projections.text.briefing import LINE_CHARS, direction, line, listing
from projections.text.chat_messages import overview
from projections.text.formatting import paragraphs
from projections.text.json_reports import mission_report
from projections.text.planner_record import for_planner, incidents, to_be_sized
from projections.text.wording import render
from toolkit.schemas import schema_of

ATTEMPTS_TOLD, MISSIONS_TOLD, ITEMS_TOLD = 8, 10, 5
REPORTED = (
    *("mission", "title", "source", "state", "reason", "goal", "depends_on", "rounds"),
    *("cost_usd", "branch", "commit", "reverted", "agent_said", "evidence", "gaps"),
)
CHANGEABLE = (*allowed_changes.FREE_PROMPTS, *allowed_changes.GUARDED_PROMPTS)
# What the judge is told of the thing that a change is to.
READERS = {
    "strategy": "The strategy, which every agent is told.",
    "claude_md": "CLAUDE.md, which every working agent reads.",
    "prompt": "The prompt `{name}`, for {reader}. Automata fills in any word that starts with $.",
    "setting": "The setting `{name}`. Timeouts are in seconds; other thresholds count rounds.",
}


def briefing(state: State, mission: Mission, now: float) -> dict[str, str]:
    """The prompt's values that come from the state. Empty for a mission of another kind."""
    task = mission.queued.planner_task
    if not task:
        return {}
    if task.kind == "understand":
        return _about_message(state, mission.queued.goal, task.facts, now)
    if task.kind == IMPROVE:
        return for_planner(state) | _about_problem(state, mission, task.facts.key)
    if task.kind == JUDGE_CHANGE:
        return for_planner(state) | _about_change(state, task.facts.topic)
    if task.kind == SPLIT:
        orders = "\n\n".join(to_be_sized(state.missions[name]) for name in task.facts.missions)
        return for_planner(state) | {"missions": orders, "most": str(PARTS_MAX)}
    return for_planner(state)


def prompt(prompts: Prompts, kind: PlannerTaskKind, values: dict[str, str]) -> str:
    if kind == IMPROVE:
        texts = (f'<prompt name="{name}">\n{prompts.text(name)}\n</prompt>' for name in CHANGEABLE)
        values = values | {"prompts": "\n".join(texts)}
    elif kind in (BEGIN, REFILL, RETROSPECT):
        values = values | {"proposing": prompts.text("proposing")}
    return prompts.fill(kind, **values)


def schema(kind: PlannerTaskKind) -> dict[str, Any]:
    return schema_of(ANSWERS.get(kind, Reading))


def _about_problem(state: State, mission: Mission, key: str) -> dict[str, str]:
    problem = mission.queued.goal
    if key:
        problem += f". {incidents(state, key)}"
    earlier = [each for each in state.improvements.latest.values() if each.id != mission.id]
    attempts = "\n".join(map(_attempt, earlier[-ATTEMPTS_TOLD:])) or "None."
    policy = state.improvements.value_of("policy", state.policy)
    return {
        "problem": problem,
        "attempts": attempts,
        "policy": policy[: allowed_changes.OTHER_CHARS_MAX]
        or "There is none, so the defaults hold.",
        "allowed": allowed_changes.describe(state),
    }


def _attempt(improvement: Improvement) -> str:
    about = f"{improvement.target or 'no change'}, because {line(improvement.problem, 120)}"
    status = "on trial" if improvement.status == "trial" else improvement.status
    words = f"\n  {line(render(improvement.words))}" if improvement.words else ""
    return f"- {improvement.id} ({about}) is {status}: {line(improvement.verdict)}{words}"


def _reader(prompt: str) -> str:
    if prompt in ("review", "lenses"):
        return "the agent that reviews work whose tests pass"
    return "the working agent" if prompt in allowed_changes.WORK_PROMPTS else "the planner"


def _about_change(state: State, proposer: str) -> dict[str, str]:
    improvement, guidance = state.improvements.latest.get(proposer), state.purpose.guidance
    if improvement and (change := improvement.change):
        return {
            "target": READERS[change.kind].format(name=change.name, reader=_reader(change.name)),
            "changes": render(improvement.words or "").strip(),
            "text": change.text,
            "reason": f"{change.reason}\nIt was asked to solve this: {improvement.problem}",
        }
    # A new purpose has withdrawn the guidance, and the ruling will not be used.
    guidance = guidance or GuidanceProposed(proposer, ChangedWords())
    lessons = listing(guidance.lessons) if guidance.lessons else ""
    return {
        "target": "The strategy and the lessons, which every working agent is told.",
        "changes": render(guidance.words).strip(),
        "text": paragraphs(guidance.strategy, lessons),
        "reason": "To bring them up to date with the project.",
    }


def _about_message(state: State, words: str, facts: TaskFacts, now: float) -> dict[str, str]:
    context = f" It is in the thread of {facts.topic}." if facts.topic else ""
    if facts.is_question:
        context += " The owner says that it is a question."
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
        | {"goal": mission.queued.goal[:300], "agent_said": mission.turns.account.brief(LINE_CHARS)}
        for mission in told.values()
    )
    return paragraphs(direction(state), overview(state, now), *map(_as_lines, reports))


def _as_lines(report: dict[str, Any]) -> str:
    def shown(value: object) -> str:
        if not isinstance(value, tuple):
            return f" {line(str(value))}"
        more = [f"and {len(value) - ITEMS_TOLD} more"] if value[ITEMS_TOLD:] else []
        return f"\n{listing([*value[:ITEMS_TOLD], *more])}"

    return "\n".join(f"{name}:{shown(report[name])}" for name in REPORTED if report[name])
