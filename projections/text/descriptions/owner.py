"""The wording of what the owner asks for, and of what the owner is asked or told."""

from events.base import Event
from events.owner import (
    Announced,
    BudgetChanged,
    CancelRequested,
    FleetPaused,
    FleetResumed,
    MissionQueued,
    MissionResumed,
    MissionReverted,
    MissionSuspended,
    RequestAnswered,
    RequestOpened,
    RolledBack,
    Steered,
)
from projections.text.descriptions.description import Description, quoted, watched
from projections.text.formatting import one_line
from projections.text.wording import render


def about_order(event: Event) -> Description | None:
    match event:
        case MissionQueued():
            title = event.title or event.goal
            who = "you" if event.source == "owner" else f"the {event.source}"
            if event.issue and event.issue.label:
                who = f"the label on issue #{event.issue.number}"
            text = ("" if event.planner_task else "new mission: ") + one_line(title)
            text += f" (issue #{event.issue.number})" if event.issue else ""
            return watched(text, f"{who} asked for {quoted(title)}")
        case MissionResumed():
            return watched("resuming", "you resumed it")
        case MissionSuspended():
            why = "its run ended, so nothing happens until it is resumed"
            return Description("its run ended", why=why)
        case CancelRequested():
            return Description(why="you cancelled it")
        case Steered():
            why = f"you told the agent {quoted(event.text)}"
            return Description(f"you said: {event.text}", why=why)
        case MissionReverted() | RolledBack():
            return Description(_undoing(event))
        case FleetPaused() if event.reason:
            return watched("paused", f"the fleet was paused: {render(event.reason)}")
        case FleetPaused():
            return watched("paused", "you paused the fleet")
        case FleetResumed() if event.actor.startswith("checker"):  # The disk has room again.
            return watched("carrying on", "the fleet carried on")
        case FleetResumed():
            return watched("carrying on", "you let the fleet carry on")
        case BudgetChanged():
            cap = "the cap" if event.mission else "the daily cap"
            now = "lifted" if event.usd is None else f"${event.usd:.2f}"
            return Description(f"{cap} is now {now}")
    return None


def _undoing(event: MissionReverted | RolledBack) -> str:
    if isinstance(event, MissionReverted):
        return f"you reverted its change, with commit {event.commit[:12]}"
    if event.round is None:
        return "you undid the rollback"
    place = f"round {event.round}" if event.round else "any work"
    return f"you rolled its tree back to before {place}"


def about_request(event: Event) -> Description | None:
    match event:
        case RequestOpened():
            name, question = event.request, render(event.text)
            return watched(
                f"{name} needs you: {question}", f"so you were asked ({name}): {question}"
            )
        case RequestAnswered():
            answer, who = render(event.text), "you" if event.by == "owner" else event.by
            return watched(
                f"{event.request} answered ({event.by}): {one_line(answer)}",
                f"{event.request} was answered by {who}: {quoted(answer)}",
            )
        case Announced():
            return watched(render(event.text))
    return None
