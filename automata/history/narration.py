"""An event as a sentence of `why`, worded as one link in a chain of causes."""

from automata.history.lines import describe, flattened
from events.base import Event
from events.check_results import BaselineResult, JudgedResult, PlanResult, QuickResult
from events.checks import CheckFinished
from events.missions import LeaseGranted, MissionEnded, MissionReopened, WaitStarted
from events.owner import (
    CancelRequested,
    FleetPaused,
    FleetResumed,
    MissionQueued,
    MissionResumed,
    MissionSuspended,
    RequestAnswered,
    RequestOpened,
    Steered,
)
from events.turns import LoopNoticed, ToolCalled, ToolFinished, TurnEnded, TurnRequested
from projections.folds.checks import check_result
from projections.mission import Mission
from projections.text.sentences import one_line
from projections.text.wording import render

QUOTE_CHARS = 200
CLAIMS = {
    "done": "reported it was done",
    "blocked": "reported it was blocked",
    "question": "had a question",
    "test_change": "asked to change a test",
    "environment": "reported trouble with the environment",
}
TASKS = {
    "plan": "the agent was asked for a spec and for tests that fail",
    "review": "a reviewer was asked for a second opinion on the green work",
    "verify": "a verifier was asked to compare the work with the spec",
    "arbitrate": "an arbiter was asked about the change to the planned tests",
    "directions": "the directions went to the agent, in round {round}",
    "steer": "your words went to the agent, in round {round}",
}


def narrate(event: Event, mission: Mission | None = None) -> str:
    """`mission` is its state before the event, if the chain is that mission's."""
    text = flattened(_by_the_owner(event) or _by_the_fleet(event, mission) or describe(event))
    text = text or event.type.replace("_", " ")
    stop = "" if text[-1] in '.!?…"' else "."
    return text[0].upper() + text[1:] + stop


def _quoted(text: str) -> str:
    return f'"{one_line(text, QUOTE_CHARS)}"'


def _by_the_owner(event: Event) -> str | None:
    match event:
        case MissionQueued():
            who = "you" if event.source == "owner" else f"the {event.source}"
            return f"{who} asked for {_quoted(event.title or event.goal)}"
        case MissionResumed():
            return "you resumed it"
        case MissionSuspended():
            return "its run ended, so nothing happens until it is resumed"
        case CancelRequested():
            return "you cancelled it"
        case Steered():
            return f"you told the agent {_quoted(event.text)}"
        case FleetPaused() if event.reason:
            return f"the fleet was paused: {render(event.reason)}"
        case FleetPaused():
            return "you paused the fleet"
        case FleetResumed() if event.actor.startswith("checker"):  # The disk has room again.
            return "the fleet carried on"
        case FleetResumed():
            return "you let the fleet carry on"
        case RequestAnswered():
            who = "you" if event.by == "owner" else event.by
            return f"{event.request} was answered by {who}: {_quoted(render(event.text))}"
    return None


def _by_the_fleet(event: Event, mission: Mission | None) -> str | None:
    match event:
        case TurnRequested() if mission:
            return f"so {_turn(event, mission)}"
        case TurnEnded(ending="completed", report=report) if report:
            return f"the agent {CLAIMS[report.status]}: {_quoted(report.detail or report.summary)}"
        case CheckFinished(result=BaselineResult(error="") | JudgedResult() as check):
            return _check(check)
        case ToolCalled():
            return f"the agent called {describe(event)}"
        case ToolFinished():
            return f"the call failed: {event.error}" if event.error else "the call succeeded"
        case LoopNoticed():
            return f"the same call kept failing: {event.what}"
        case RequestOpened():
            return f"so you were asked ({event.request}): {render(event.text)}"
        case WaitStarted():
            return f"so it was {describe(event)}"
        case MissionReopened():
            return "so it went back into the queue"
        case LeaseGranted():
            return f"so it was taken up on {event.host}"
        case MissionEnded():
            ended = f"{event.mission} ended as {event.outcome.replace('_', ' ')}"
            return f"{'so ' if mission else ''}{ended}: {render(event.reason)}"
    return None


def _turn(request: TurnRequested, mission: Mission) -> str:
    if request.task in TASKS:
        return TASKS[request.task].format(round=request.round)
    if request.role != "worker":
        return f"the {request.role} was asked ({request.task})"
    if request.round == mission.turns.round:
        return f"round {request.round} went on"
    if not mission.checks.history:
        return f"the agent was set to work, in round {request.round}"
    warning = ", with a warning that it was stuck" if request.stuck else ""
    return f"the failure went back to the agent, in round {request.round}{warning}"


def _check(check: BaselineResult | JudgedResult) -> str:
    counts = f" ({check.counts})" if check.counts.runner else ""
    if isinstance(check, BaselineResult):
        ending = "timed out" if check.exit_code is None else f"exited {check.exit_code}"
        return f"before any work, the test command {ending}{counts}"
    if isinstance(check, PlanResult) and check.green:
        return f"the plan's tests were run, and found usable{counts}"
    name = {PlanResult: "plan's check", QuickResult: "quick check"}.get(type(check), "check")
    return f"the {name} was {check_result(check)}"
