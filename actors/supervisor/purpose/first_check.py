"""The check of a workspace that has none: the planner proposes it with its first missions.

It becomes the workspace's when the first of them passes. Until then each plan proposes anew.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from events.base import Event
from events.causes.news import AddedCheckRefused
from events.causes.planning import CheckProposed, NoCheckProposed
from events.owner import Announced, MissionQueued
from projections.state import State


def is_on_trial(state: State) -> bool:
    """Whether a mission with a proposed check may still pass, and so make it the workspace's."""
    trying = (mission for mission in state.live_missions() if mission.checks.proposed)
    return any(mission.outcome in (None, "blocked") for mission in trying)


def fault_in(state: State, events: Sequence[Event]) -> NoCheckProposed | None:
    """Why these missions cannot be queued, if they would have no check."""
    missions = [event for event in events if isinstance(event, MissionQueued)]
    if state.settings.test.strip() or not missions or missions[0].added_check:
        return None
    news = (event.text for event in events if isinstance(event, Announced))
    refused = next((each for each in news if isinstance(each, AddedCheckRefused)), None)
    return NoCheckProposed(refused.command, refused.objection) if refused else NoCheckProposed()


def with_check(state: State, events: Sequence[Event]) -> list[Event]:
    """The events, with the first mission's command as the check of all. The rest wait for it."""
    first = next((event for event in events if isinstance(event, MissionQueued)), None)
    if state.settings.test.strip() or not first:
        return list(events)
    check = first.added_check

    def checked(event: Event) -> Event:
        if not isinstance(event, MissionQueued):
            return event
        added = "" if event.added_check == check else event.added_check
        event = replace(event, settings=replace(event.settings, test=check), added_check=added)
        if event.mission == first.mission:
            return replace(event, too_large=False)
        return replace(event, depends_on=tuple(dict.fromkeys((first.mission, *event.depends_on))))

    return [*map(checked, events), Announced(CheckProposed(check, first.mission))]
