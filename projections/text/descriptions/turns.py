"""The wording of an agent's turns and tool calls."""

from events.base import Event
from events.turns import (
    ContextCompacted,
    InterruptRequested,
    LoopNoticed,
    Spent,
    ToolCalled,
    ToolDenied,
    ToolFinished,
    TurnEnded,
    TurnRequested,
    TurnStarted,
)
from projections.mission import Mission
from projections.text.descriptions.description import Description, quoted, watched
from projections.text.formatting import one_line
from projections.text.wording import render

TASKS = {
    "purpose": "asking the planner",
    "refill": "asking the planner",
    "retrospect": "asking for a review",
    "improve": "asking for an improvement",
    "split": "asking whether the work fits one sitting",
    "judge_change": "asking the judge whether the change keeps the standard",
    "understand": "asking what the message means",
    "plan": "planning: a spec and tests",
    "review": "asking for a second opinion",
    "verify": "verifying against the goal",
    "arbitrate": "asking an arbiter about the changed tests",
    "directions": "round {round}: following the second opinion",
}
TASKS_AS_EFFECTS = {
    "plan": "the agent was asked for a spec and for tests that fail",
    "review": "a reviewer was asked for a second opinion on the work",
    "verify": "a verifier was asked to compare the work with the goal",
    "arbitrate": "an arbiter was asked about the changed tests",
    "scope": "the judge was asked whether the tests that failed before are part of the goal",
    "directions": "the directions went to the agent, in round {round}",
    "revise": "the feedback went to the agent, in round {round}",
    "steer": "your words went to the agent, in round {round}",
}
CLAIMS = {
    "done": "reported it was done",
    "no_test": "reported that no test can hold the goal",
    "blocked": "reported it was blocked",
    "question": "had a question",
    "test_change": "asked to change a test",
    "environment": "reported trouble with the environment",
}


def about_turn(event: Event, mission: Mission | None) -> Description | None:
    match event:
        case TurnRequested():
            task = TASKS.get(event.task, "round {round}" if event.round else "{task}")
            why = f"so {_turn_as_effect(event, mission)}" if mission else ""
            return watched(task.format(round=event.round, task=event.task), why)
        case TurnStarted():
            return Description(f"in {'a new' if event.fresh else 'the same'} agent session")
        case ToolCalled():
            call = f"{event.tool} {event.target}".strip()
            progress = "" if event.tool == "StructuredOutput" else f"  {_call(event)}"
            return Description(call, progress, f"the agent called {call}")
        case ToolFinished() if event.error:
            return Description(f"failed: {event.error}", why=f"the call failed: {event.error}")
        case ToolFinished():
            return Description("ok", why="the call succeeded")
        case ToolDenied():
            return watched(f"  {_denial(event)}")
        case Spent():
            about = "about " if event.estimate else ""
            return Description(f"the {event.role} spent {about}${event.usd:.4f}")
        case ContextCompacted():
            return watched("  the agent compacted its conversation")
        case LoopNoticed():
            return Description(why=f"the same call kept failing: {event.what}")
        case InterruptRequested():
            return watched(f"interrupting: {one_line(render(event.reason), 200)}")
        case TurnEnded():
            return _ending(event)
    return None


def _call(event: ToolCalled | ToolDenied) -> str:
    return f"{event.tool} {one_line(event.target)}"


def _denial(event: ToolDenied) -> str:
    if event.category == "mcp":  # Its message has the line that would allow the tool.
        return one_line(event.message, 500)
    denied = f"denied ({event.category}): {_call(event)}"
    not_the_guards = event.category in ("permissions", "hook")
    return f"{denied}: {one_line(event.message, 300)}" if not_the_guards else denied


def _ending(turn: TurnEnded) -> Description:
    if turn.ending != "completed":
        return watched(f"turn {turn.ending.replace('_', ' ')}: {one_line(turn.detail, 300)}")
    if not (report := turn.report):
        return Description("completed")
    said = report.detail or report.summary
    return Description(
        f"the agent says ({report.status}): {said}" if said else "completed",
        why=f"the agent {CLAIMS[report.status]}: {quoted(said)}",
    )


def _turn_as_effect(request: TurnRequested, mission: Mission) -> str:
    if request.task in TASKS_AS_EFFECTS:
        return TASKS_AS_EFFECTS[request.task].format(round=request.round)
    if request.role != "worker":
        return f"the {request.role} was asked ({request.task})"
    if request.round == mission.turns.round:
        return f"round {request.round} went on"
    if not mission.checks.history:
        return f"the agent was set to work, in round {request.round}"
    warning = ", with a warning that it was stuck" if request.stuck else ""
    return f"the failure went back to the agent, in round {request.round}{warning}"
