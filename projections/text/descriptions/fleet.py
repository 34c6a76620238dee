"""The wording of events about the log, the actors and the fleet's purpose."""

from events.base import Event
from events.purpose import ChangeCommitted, ChangeRuled, GuidanceProposed, PurposeStated
from events.system import (
    ActorFailed,
    ActorStarted,
    HistoryLost,
    HostLost,
    LogCreated,
    SupervisorStarted,
    Unreadable,
)
from projections.text.descriptions.description import Description, watched
from projections.text.formatting import one_line
from projections.text.wording import render


def about_system(event: Event) -> Description | None:
    match event:
        case LogCreated():
            return Description(f"the log of workspace {event.workspace} began")
        case SupervisorStarted():
            what = "a standing fleet" if event.standing else "one run"
            return Description(f"{what} on {event.host}")
        case ActorStarted():
            return Description(f"the {event.actor} started")
        case ActorFailed():
            return watched(f"the {event.actor} could not handle event {event.about}: {event.error}")
        case HostLost():
            return watched(f"host {event.host} has gone silent")
        case HistoryLost():
            return Description("later events were lost, and the log goes on from here")
        case Unreadable():
            return Description(f"{event.error}: {event.raw}")
    return None


def about_purpose(event: Event) -> Description | None:
    match event:
        case PurposeStated():
            return watched(f"the owner's purpose: {one_line(event.words, 200)}")
        case ChangeCommitted() if event.error:
            return watched(f"{event.improvement or 'CLAUDE.md'} was not committed: {event.error}")
        case ChangeCommitted(improvement="") if event.commit:
            return watched(f"CLAUDE.md is added (commit {event.commit[:12]})")
        case ChangeCommitted() if event.commit:
            what = "is undone" if event.undo else "is on trial"
            return watched(f"{event.improvement} {what}")
        case GuidanceProposed():
            return Description(f"{event.task} proposes new guidance:{render(event.words)}")
        case ChangeRuled():
            ruling = f"refused: {render(event.refusal)}" if event.refusal else "accepted"
            return Description(f"the change of {event.task} is {ruling}")
    return None
