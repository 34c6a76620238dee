"""Events and figures in plain words, for every place where the owner reads them."""

import re
import time

from events.base import Event
from events.check_results import (
    BaselineResult,
    CheckNotMade,
    CheckResult,
    HindsightResult,
    PlanResult,
    QuickResult,
)
from events.checks import CheckFinished, LandingFinished
from events.missions import MissionEnded, PlanAccepted, SpecVerified, TestChangeRuled, WaitStarted
from events.opinions import DirectionsGiven, OpinionDropped
from events.owner import (
    Announced,
    FleetPaused,
    FleetResumed,
    MissionQueued,
    MissionResumed,
    RequestAnswered,
    RequestOpened,
)
from events.purpose import ChangeCommitted, PurposeStated
from events.system import ActorFailed, HostLost
from events.turns import InterruptRequested, ToolCalled, ToolDenied, TurnEnded, TurnRequested
from projections.folds.checks import baseline_result, check_result
from projections.mission import Mission
from projections.text.wording import render

# Escape codes and direction overrides would let an agent's text redraw a terminal.
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
TASKS = {
    "purpose": "asking the planner",
    "refill": "asking the planner",
    "retrospect": "asking for a review",
    "improve": "asking for an improvement",
    "understand": "asking what the message means",
    "plan": "planning: a spec and tests",
    "review": "asking for a second opinion",
    "verify": "verifying against the spec",
    "arbitrate": "asking an arbiter about a correction to the planned tests",
}


def printable(text: str) -> str:
    return CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, length: int = 100) -> str:
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1] + "…"


def clock_time(moment: float) -> str:
    return time.strftime("%a %H:%M:%S", time.localtime(moment))


def money(mission: Mission) -> str:
    cap = mission.settings.budget_usd
    equivalent = " equivalent" if mission.settings.billing == "subscription" else ""
    about = "about " if mission.spending.estimated else ""
    spent = f"{about}${mission.spending.cost_usd:.2f}{equivalent}"
    return spent if cap is None else f"{spent} of ${cap:.2f}"


def until_when(wait: WaitStarted) -> str:
    return f" until {clock_time(wait.until)}" if wait.until else ""


def sentence(event: Event) -> str | None:
    """None for bookkeeping."""
    return (
        _about_work(event) or _about_course(event) or _about_fleet(event) or _about_purpose(event)
    )


def _about_work(event: Event) -> str | None:
    match event:
        case TurnRequested(task="directions"):
            return f"round {event.round}: following the second opinion"
        case TurnRequested():
            return TASKS.get(event.task, f"round {event.round}" if event.round else event.task)
        case ToolCalled() if event.tool != "StructuredOutput":
            return f"  {event.tool} {one_line(event.target)}"
        case ToolDenied(category="mcp"):  # Its message has the line that would allow the tool.
            return f"  {one_line(event.message, 500)}"
        case ToolDenied(category="permissions" | "hook"):
            call = f"{event.tool} {one_line(event.target)}"
            return f"  denied ({event.category}): {call}: {one_line(event.message, 300)}"
        case ToolDenied():
            return f"  denied ({event.category}): {event.tool} {one_line(event.target)}"
        case InterruptRequested():
            return f"interrupting: {one_line(render(event.reason), 200)}"
        case TurnEnded() if event.ending != "completed":
            return f"turn {event.ending.replace('_', ' ')}: {one_line(event.detail, 300)}"
        case CheckFinished():
            return _about_check(event.result)
        case LandingFinished(result="landed"):
            return f"landed on {event.branch} as {event.commit[:12]}"
        case LandingFinished(result="merged"):
            clash = f", with conflicts in {', '.join(event.conflicts)}" if event.conflicts else ""
            return f"merged with the latest on {event.branch}{clash}"
    return None


def _about_check(check: CheckResult) -> str | None:
    if isinstance(check, CheckNotMade | HindsightResult):
        return None
    if isinstance(check, BaselineResult):
        if check.error:
            return None
        lines = [f"baseline check: {baseline_result(check)}"]
        lines += [f"already failing: {name}" for name in check.failing[:10]]
        if not check.failing and (said := check.digest.strip()):  # It may have crashed.
            lines.append(f"its last line: {one_line(said.splitlines()[-1], 200)}")
        held = [each for each in check.inherited if not each.committed][:10]
        lines += [f"{each}. A pass needs it restored or allowed" for each in held]
        lines += [f"checkpoints and rollback do not cover {it}" for it in check.uncovered[:10]]
        return "\n  ".join(lines)
    if isinstance(check, PlanResult):
        return None if check.green else f"plan check: {check_result(check)}"
    deleted = ", ".join(path for path, how in check.touched.items() if how == "D")
    name = "quick check" if isinstance(check, QuickResult) else "check"
    result = f"{name}: {check_result(check)}"
    return f"{result}\n  deleted: {deleted}" if deleted else result


def _about_course(event: Event) -> str | None:
    match event:
        case MissionQueued():
            return ("" if event.chore else "new mission: ") + one_line(event.title or event.goal)
        case MissionResumed():
            return "resuming"
        case PlanAccepted():
            return "plan accepted"
        case WaitStarted():
            return f"waiting{until_when(event)}: {render(event.reason)}"
        case DirectionsGiven():
            listed = "".join(f"\n  {d.lens}: {d.direction}" for d in event.directions)
            return f"second opinion:{listed or ' nothing to add'}"
        case OpinionDropped():
            return f"no second opinion: {render(event.reason)}"
        case SpecVerified():
            return f"verifier {'approved' if event.approved else 'rejected'}: {event.reason[:300]}"
        case TestChangeRuled():
            return f"arbiter {'approved' if event.approved else 'refused'}: {event.reason[:300]}"
        case MissionEnded():
            return f"{event.outcome}: {one_line(render(event.reason), 200)}"
    return None


def _about_purpose(event: Event) -> str | None:
    match event:
        case PurposeStated():
            return f"the owner's purpose: {one_line(event.words, 200)}"
        case ChangeCommitted() if event.error:
            return f"{event.improvement or 'CLAUDE.md'} was not committed: {event.error}"
        case ChangeCommitted(improvement="") if event.commit:
            return f"CLAUDE.md is added (commit {event.commit[:12]})"
        case ChangeCommitted() if event.commit:
            what = "is undone" if event.undo else "is on trial"
            return f"{event.improvement} {what} (commit {event.commit[:12]})"
    return None


def _about_fleet(event: Event) -> str | None:
    match event:
        case RequestOpened():
            return f"{event.request} needs you: {render(event.text)}"
        case RequestAnswered():
            return f"{event.request} answered ({event.by}): {one_line(render(event.text))}"
        case ActorFailed():
            return f"the {event.actor} could not handle event {event.about}: {event.error}"
        case HostLost():
            return f"host {event.host} has gone silent"
        case Announced():
            return render(event.text)
        case FleetPaused():
            return "paused"
        case FleetResumed():
            return "carrying on"
    return None
