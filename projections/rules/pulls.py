"""What is owed to a pull request, and when feedback reopens its mission."""

from events.base import Event
from events.causes.pulls import RevisionAsked
from events.owner import RequestOpened
from events.pulls import RevisionStarted
from projections.mission import Mission
from projections.pulls import REVISIONS_UNASKED, is_from_owner
from projections.state import State


def is_unpublished(mission: Mission) -> bool:
    """Whether a followed mission has pushed a pass that no request shows yet."""
    ended, landed = mission.ended, mission.delivery.landed
    pushed = landed and landed.delivered and landed.delivered.pushed
    return bool(pushed and ended and ended.seq > mission.pull.described)


def awaits_look(state: State, mission: Mission) -> bool:
    """Whether a draining fleet has yet to look at a followed mission's request."""
    started = state.supervisor
    is_draining = started is not None and started.drain and mission.pull.looked < started.seq
    return is_draining and mission.pull.opened is not None


def after_feedback(state: State) -> list[Event]:
    """Reopen one mission that has feedback, or ask the owner once it has had its share."""
    for name in state.pulls.waiting if state.standing else ():
        mission = state.missions[name]
        pull = mission.pull
        if mission.outcome != "passed":
            continue
        if pull.revisions < pull.allowed or any(map(is_from_owner, pull.waiting)):
            return [RevisionStarted(name)]
        if not state.requests_of(name):
            url = pull.opened.url if pull.opened else ""
            asked = RevisionAsked(name, url, pull.revisions, pull.waiting, REVISIONS_UNASKED)
            return [RequestOpened(state.next_id("R"), "revision", asked, name)]
    return []


def has_given_up(state: State, name: str) -> bool:
    """Whether this fleet has given up on GitHub for now: for one mission, or under "" for all."""
    trouble = state.pulls.troubles.get(name)
    return bool(trouble and state.supervisor and trouble.seq > state.supervisor.seq)


def are_pulls_settled(state: State) -> bool:
    """Whether a draining fleet has done for the requests what it could."""
    followed = (state.missions[m] for m in state.pulls.followed if not has_given_up(state, m))
    is_owed = any(is_unpublished(each) or awaits_look(state, each) for each in followed)
    return (has_given_up(state, "") or not is_owed) and not after_feedback(state)
