"""A mission's own page: what was asked, what came of it, and what the owner can do next."""

from collections.abc import Sequence
from math import ceil

from automata.dashboard.improvement import improvement_card
from automata.dashboard.rows import Json
from events.base import Event
from events.causes.evidence import ApprovedChange
from events.causes.gaps import AgentDoubts
from events.check_results import JudgedResult, PlanResult
from events.checks import CheckFinished
from projections.mission import Mission
from projections.rules.splits import tokens_against_cap, usd_against_cap
from projections.rules.standing import dependents, is_standing, undone
from projections.state import State
from projections.text.outlook import activity_now
from projections.text.pull_reports import pull_report
from projections.text.wording import render, render_all


def review(state: State, mission: Mission, events: Sequence[Event], running: bool) -> Json:
    ended = mission.ended
    evidence, gaps = (ended.evidence, ended.gaps) if ended else ((), ())
    results = [event.result for event in events if isinstance(event, CheckFinished)]
    plans = [each for each in results if isinstance(each, PlanResult) and each.green]
    judged = [each for each in results if isinstance(each, JudgedResult)]
    return {
        "ending": ended and render(ended.reason),
        "behaviour": render_all(each for each in evidence if isinstance(each, ApprovedChange)),
        "evidence": render_all(each for each in evidence if not isinstance(each, ApprovedChange)),
        "gaps": render_all(each for each in gaps if not isinstance(each, AgentDoubts)),
        "doubts": mission.turns.account.caveats,
        "summary": mission.turns.summary,
        "spec": plans[-1].spec if plans else "",
        "changed": judged[-1].changes if judged else {},
        "delivery": _delivery(state, mission),
        "dependents": [_named(each) for each in dependents(state, mission)],
        "follows": mission.queued.follows,
        "followers": [m.id for m in state.missions.headings() if m.follows == mission.id],
        "improvement": improvement_card(state, mission.id),
        "can": possible_actions(state, mission, running),
        "retry": retry_terms(state, mission),
    }


def _named(mission: Mission) -> Json:
    return {"id": mission.id, "title": mission.title}


def _delivery(state: State, mission: Mission) -> Json | None:
    own, pull = mission.delivery.delivered, pull_report(state, mission)
    if not (latest := own or mission.delivery.landed):
        return None
    return {
        "branch": latest.branch,
        "commit": latest.commit,
        "base": own.base if own else "",
        "link": (pull and pull["url"]) or (own.link if own else ""),
        "pull": pull,
        "feedback": len(mission.pull.waiting),
    }


def possible_actions(state: State, mission: Mission, running: bool) -> list[str]:
    if (improvement := state.improvements.latest.get(mission.id)) and improvement.in_force:
        return ["undo_improvement"]
    if mission.kind == "planner_task":
        return [] if mission.final else ["cancel"]
    stands = is_standing(state, mission)
    is_in_tree = mission.id == state.last_in_place and bool(mission.ended)
    latest = state.rollback and state.rollback.mission == mission.id
    is_rolled_back = undone(state, mission) == "rolled_back"
    is_cut_off = mission.kind == "run" and activity_now(state, mission, running) == "interrupted"
    possible = {
        "retry": (mission.ended or is_cut_off) and not (mission.final or mission.cancelling),
        "revise": stands,
        "repeat": mission.final and not stands,
        "reopen": mission.may_be_revised,
        "revert": stands and mission.delivery.landed and not mission.delivery.delivered,
        "rollback": is_in_tree and not is_rolled_back,
        "undo_rollback": is_rolled_back and latest,
        "steer": not mission.final,
        "cancel": not mission.final,
    }
    return [name for name, is_possible in possible.items() if is_possible]


def retry_terms(state: State, mission: Mission) -> Json:
    """What the form offers: a limit that has been reached is raised by as much again."""
    now, first = mission.settings, mission.queued.settings
    spent, tokens = usd_against_cap(state, mission), tokens_against_cap(state, mission)

    def raised(limit: float | None, used: float, step: float | None) -> float | None:
        return limit if limit is None or used < limit else ceil(used + (step or limit))

    needed = mission.queued.depends_on
    return {
        "in_place": mission.kind == "run",
        "max_loops": raised(now.max_loops, mission.turns.round, first.max_loops),
        "budget_usd": raised(now.budget_usd, spent, first.budget_usd),
        "budget_tokens": raised(now.budget_tokens, tokens, first.budget_tokens),
        "without": [name for name in needed if state.missions[name].outcome == "cancelled"],
    }
