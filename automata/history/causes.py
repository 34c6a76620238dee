"""The chain of causes that led to an event.

An event's `cause` is only the last one that its author had read, which with several workers is
often another mission's. But a mission has one effect under way at a time, so its own turning points
are a chain. What reaches it from outside (a pause, a lost host, an answer) is joined in.
"""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from automata.history.indexed_log import IndexedLog
from events.base import Event, MissionEvent, mission_of
from events.causes.format1 import is_about_turn
from events.checks import CheckRequested, LandingRequested
from events.missions import LeaseGranted, MissionEnded, WaitStarted
from events.opinions import OpinionRequested, ReviewBriefed
from events.owner import (
    BudgetChanged,
    FleetPaused,
    FleetResumed,
    MissionQueued,
    MissionSuspended,
    RequestAnswered,
    RequestOpened,
)
from events.system import ActorFailed, HostLost
from events.turns import (
    OwnerHeard,
    Spent,
    ToolCalled,
    ToolDenied,
    ToolFinished,
    TurnEnded,
    TurnStarted,
)
from projections.evolve import evolve
from projections.folds.missions import is_stale
from projections.log_index import HOLDS, LOSSES_AND_CAPS, PAUSES
from projections.mission import Mission
from projections.rules.barriers import HOLDS_EVERYONE, holding_everyone
from projections.state import State
from projections.text.describe import narrate

NOT_TURNING_POINTS = (
    CheckRequested,
    LandingRequested,
    OpinionRequested,
    OwnerHeard,
    ReviewBriefed,
    Spent,
    ToolCalled,
    ToolFinished,
    TurnStarted,
)


class ChainLink(Struct, frozen=True):
    seq: int
    time: float
    type: str
    text: str


def chain(log: IndexedLog, target: Event) -> list[ChainLink]:
    """The events that led to `target`, in order and ending with it."""
    log.head()
    backwards: list[ChainLink] = []
    event: Event | None = target
    while event and not mission_of(event):
        backwards.append(_link(event, narrate(event)))
        event = _fleet_cause(log, event)
    start = _mission_chain(_bearing_on(log, mission_of(event), event.seq), event) if event else []
    return start + backwards[::-1]


def _fleet_cause(log: IndexedLog, effect: Event) -> Event | None:
    """The one cause of an event that belongs to no mission."""
    earlier: Iterable[Event]
    match effect:
        case ActorFailed():
            return log.event(effect.about) if effect.about < effect.seq else None
        case RequestAnswered():
            earlier = reversed([*log.about([effect.request], effect.seq)])
        case FleetResumed():
            earlier = reversed([*log.about([PAUSES], effect.seq)])
        case RequestOpened(kind="failures" | "account"):
            earlier = log.before(effect.seq)
        case _:
            return None
    return next((event for event in earlier if _led_to(event, effect)), None)


def _led_to(event: Event, effect: Event) -> bool:
    match effect:
        case RequestAnswered():
            return isinstance(event, RequestOpened) and event.request == effect.request
        case FleetResumed():
            return isinstance(event, FleetPaused)
        case RequestOpened(kind="failures"):
            return isinstance(event, MissionEnded)
        case RequestOpened(kind="account"):
            return isinstance(event, TurnEnded) and is_about_turn(
                effect.text, event.seq, event.detail
            )
    return False


def _bearing_on(log: IndexedLog, name: str, until: int) -> Iterator[Event]:
    """The events of a mission, and all others that its chain depends on, in order.

    Folded alone, they give it the same course as the whole log does.
    """
    own = [*log.about([name], until)]
    with log.present() as state:
        mission = state.missions.get(name)
        related = [*mission.parts, mission.queued.part_of] if mission else []
    related += [each for e in own if isinstance(e, MissionQueued) for each in e.depends_on]
    found = [*log.about([name, HOLDS, *filter(None, related)], until)]
    requests = [event.request for event in found if isinstance(event, RequestOpened)]
    began = own[0].seq
    found += log.about(requests, until)
    found += log.about([PAUSES], until, after=log.index.start_of_last(PAUSES, began))
    found += log.about([LOSSES_AND_CAPS], until, after=began)
    by_number = {event.seq: event for event in found}
    return (by_number[seq] for seq in sorted(by_number))


def _mission_chain(events: Iterable[Event], target: Event) -> list[ChainLink]:
    """The chain of the last of these events, `target`, which belongs to a mission."""
    state, name, links = State(), mission_of(target), dict[int, ChainLink]()
    for event in events:
        mission = state.missions.get(name)
        if mission_of(event) == name:
            links |= {link.seq: link for link in _own_links(state, mission, event, target)}
        elif mission and _reaches(state, mission, event):
            links[event.seq] = _link(event, narrate(event))
        evolve(state, event)
    return [links[seq] for seq in sorted(links)]


def _own_links(
    state: State, mission: Mission | None, event: Event, target: Event
) -> Iterator[ChainLink]:
    if mission and isinstance(event, MissionEvent) and is_stale(mission, event):
        if event.seq == target.seq:
            yield _link(event, "It came from an older lease, so it was refused.")
    elif event.seq == target.seq or _is_turning_point(event, mission, target):
        yield from (_link(cause, narrate(cause)) for cause in _behind(state, event))
        yield _link(event, narrate(event, mission))


def _is_turning_point(event: Event, mission: Mission | None, target: Event) -> bool:
    match event:
        case ToolCalled():
            return isinstance(target, ToolFinished) and target.call == event.call
        case ToolDenied():
            return event.ask
        case TurnEnded(ending="completed"):
            return event.report is not None
        case MissionSuspended():
            return not (mission and mission.ended)
        case LeaseGranted():
            return event.epoch > 1 or bool(mission and mission.queued.depends_on)
    return not isinstance(event, NOT_TURNING_POINTS)


def _behind(state: State, event: Event) -> Iterator[Event]:
    """Causes from before the mission was concerned with them."""
    match event:
        case WaitStarted(kind="paused") if state.paused:
            yield state.paused
        case WaitStarted(kind="owner"):
            yield from holding_everyone(state)


def _reaches(state: State, mission: Mission, event: Event) -> bool:
    """Whether an event from outside the mission changes its course."""
    waiting = mission.wait.kind if mission.wait else None
    match event:
        case RequestAnswered() if request := state.requests.get(event.request):
            held = waiting == "owner" or mission.outcome == "blocked"
            return request.mission == mission.id or (held and request.kind in HOLDS_EVERYONE)
        case FleetPaused():
            return mission.effect.turn_live
        case FleetResumed():
            return waiting == "paused"
        case BudgetChanged(mission=""):
            return waiting == "daily_cap"
        case HostLost():
            return mission.lease.slot is not None and event.host == mission.lease.host
        case MissionEnded():
            return event.mission in mission.queued.depends_on
    return False


def _link(event: Event, text: str) -> ChainLink:
    return ChainLink(event.seq, event.time, event.type, text)
