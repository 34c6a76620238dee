"""The first screen, from the state alone."""

from collections.abc import Sequence

from msgspec.structs import replace

from automata.dashboard.morning import morning
from automata.dashboard.request_cards import request_card
from automata.dashboard.rows import Json, mission_row
from automata.dashboard.timeline import is_undecided
from automata.reporting import FAILURES_SHOWN, chat_lines
from events.base import Event, mission_of
from events.check_results import CheckNotMade, JudgedResult
from events.checks import CheckFinished, CheckRequested, LandingRequested
from events.turns import ToolCalled, TurnRequested
from projections.folds.checks import check_result
from projections.mission import Mission
from projections.rules.queue import rank
from projections.rules.verdicts import is_for_the_judge
from projections.state import State
from projections.text.describe import describe, flattened, progress_line
from projections.text.formatting import one_line
from projections.text.outlook import blockers
from projections.text.plurals import counted
from projections.text.wording import render

ROWS = 6
NEWS = 10


def overview(state: State, now: float, latest: Sequence[Event], running: bool) -> Json:
    live = [mission for mission in state.live_missions() if not mission.ended]
    at_work = {m.id: m for m in live if m.lease.slot is not None and state.is_served(m)}
    queued = [m for m in live if m.id not in at_work and m.kind != "planner_task"]
    ended = map(state.missions.read, reversed(state.ended_missions()[-ROWS:]))
    changes = [each.id for each in state.improvements.latest.values() if each.change]
    improving = map(state.missions.read, reversed(changes))
    return {
        "improvements": [mission_row(state, session, running) for session in improving],
        "purpose": state.purpose.text,
        "morning": morning(state, now, running),
        "idle": state.purpose.idle and render(state.purpose.idle.reason),
        "requests": [request_card(state, request) for request in state.requests.values()],
        "workers": [_worker(state, mission, running) for mission in at_work.values()],
        "queue": [_queued(state, mission, running) for mission in sorted(queued, key=rank)[:ROWS]],
        "queued": len(queued),
        "ended": [mission_row(state, mission, running) for mission in ended],
        "spending": _spending(state, now),
        "chat": chat_lines(state),
        "failures": [event_line(failure) for failure in state.health.failures[-FAILURES_SHOWN:]],
        "latest": [event_line(event) for event in reversed(latest) if _is_news(event)][:NEWS],
    }


def event_line(event: Event) -> Json:
    match event:
        case CheckFinished(kind="quick" | "full", result=JudgedResult() | CheckNotMade() as result):
            text = f"check: {_in_short(result)}"
        case TurnRequested(task="act"):
            text = f"round {event.round} began"
        case _:
            text = flattened(describe(event))
    return {"seq": event.seq, "time": event.time, "mission": mission_of(event), "text": text}


def _in_short(check: JudgedResult | CheckNotMade) -> str:
    if isinstance(check, CheckNotMade):
        return check_result(check)
    if is_undecided(check):
        return "green, but for changes to the tests"
    if check.weakenings and not is_for_the_judge(check):
        return "red, the tests were weakened"
    if check.green and check.counts.runner:
        return f"green, {counted(check.counts.passed, 'test')} passed"
    if check.counts.failed:
        selected = "" if check.runs else " of those selected"
        return f"red, {counted(check.counts.failed, 'test')} failing{selected}"
    return check_result(replace(check, weakenings=()))


def _is_news(event: Event) -> bool:
    return not isinstance(event, ToolCalled) and bool(progress_line(event))


def _queued(state: State, mission: Mission, running: bool) -> Json:
    row = mission_row(state, mission, running)
    return row if row["cause"] else row | {"reason": " ".join(blockers(state, mission, running))}


def _worker(state: State, mission: Mission, running: bool) -> Json:
    analysis, pending = state.analyses.get(mission.id), mission.effect.pending
    doing: Event | None = pending or mission.wait
    if mission.turn and analysis and analysis.open_calls:
        doing = next(reversed(analysis.open_calls.values()))
    check = mission.checks.of_round and (mission.checks.not_made or mission.checks.of_round)
    return mission_row(state, mission, running) | {
        "round": mission.turns.round,
        "doing": one_line(_doing(doing), 200),
        "is_command": isinstance(doing, ToolCalled | CheckRequested),
        "since": doing.time if doing else None,
        "check": check
        and {
            "green": isinstance(check, JudgedResult) and check.green,
            "awaits_ruling": is_undecided(check),
            "text": _in_short(check),
        },
    }


def _doing(event: Event | None) -> str:
    match event:
        case None:
            return "between two steps"
        case CheckRequested():
            return event.line
        case TurnRequested(task="act" | "steer"):
            return "waiting for the model"
        case LandingRequested():
            return "landing its work"
    return describe(event)


def _spending(state: State, now: float) -> Json:
    cost = state.cost
    windows = cost.windows | {f"codex {name}": usage for name, usage in cost.codex_windows.items()}
    return {
        "today_usd": cost.today_usd(now),
        "daily_cap_usd": state.settings.daily_budget_usd if state.supervisor else None,
        "total_usd": cost.total_usd,
        "by_role": cost.by_role,
        "subscription": state.settings.billing == "subscription",
        "windows": {name: usage for name, usage in windows.items() if now < usage.resets_at},
    }
