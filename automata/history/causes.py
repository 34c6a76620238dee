"""The chain of causes that led to an event.

An event's `cause` is only the last one that its author had read, which with several workers is
often another mission's. But a mission has one effect under way at a time, so its own turning points
are a chain. What reaches it from outside (a pause, a lost host, an answer) is joined in.
"""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from actors.notifier.sentences import one_line
from automata.history.lines import describe, mission_of
from events.base import Event, MissionEvent
from events.checks import CheckFinished, CheckRequested, LandingRequested
from events.missions import LeaseGranted, MissionEnded, MissionReopened, WaitStarted
from events.opinions import OpinionRequested, ReviewBriefed
from events.owner import (
    BudgetChanged,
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
from events.system import ActorFailed, HostLost
from events.turns import (
    LoopNoticed,
    OwnerHeard,
    Spent,
    ToolCalled,
    ToolDenied,
    ToolFinished,
    TurnEnded,
    TurnRequested,
    TurnStarted,
)
from projections.barriers import HOLDS_EVERYONE
from projections.check_fold import check_result
from projections.evolution import evolve
from projections.mission import Mission
from projections.mission_fold import is_stale
from projections.state import State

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
TEXT_CHARS = 300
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


class Link(Struct, frozen=True):
    seq: int
    time: float
    type: str
    text: str


def chain(events: Sequence[Event], target: Event) -> list[Link]:
    """`events` is the log from its start. The chain is in order, and ends at the target."""
    earlier = events[: target.seq - 1]
    if isinstance(target, RequestAnswered):
        asked = (e for e in earlier if isinstance(e, RequestOpened) and e.request == target.request)
        causes = [link for request in asked for link in chain(events, request)]
    elif mission := mission_of(target):
        return _mission_chain([*earlier, target], mission)
    else:
        before = _fleet_cause(earlier, target)
        causes = chain(events, before) if before else []
    return [*causes, _link(target, _told(target, None))]


def _fleet_cause(earlier: Sequence[Event], target: Event) -> Event | None:
    match target:
        case ActorFailed():
            return next((event for event in earlier if event.seq == target.about), None)
        case FleetResumed():
            return _latest(earlier, FleetPaused)
        case RequestOpened(kind="failures"):
            return _latest(earlier, MissionEnded)
        case RequestOpened(kind="account"):
            ended = (e for e in reversed(earlier) if isinstance(e, TurnEnded))
            return next((turn for turn in ended if turn.detail == target.text), None)
    return None


def _latest(events: Sequence[Event], kind: type[Event]) -> Event | None:
    return next((event for event in reversed(events) if isinstance(event, kind)), None)


def _mission_chain(events: Sequence[Event], name: str) -> list[Link]:
    state, links, target = State(), list[Link](), events[-1]
    for event in events:
        mission = state.missions.get(name)
        own = mission_of(event) == name
        stale = own and mission and isinstance(event, MissionEvent) and is_stale(mission, event)
        if stale and event is target:
            links.append(_link(event, "It came from an older lease, so it was refused."))
        elif own and not stale and (event is target or _turns(event, mission, target)):
            links += [_link(cause, _told(cause, None)) for cause in _behind(state, event)]
            links.append(_link(event, _told(event, mission)))
        elif not own and mission and _reaches(state, mission, event):
            links.append(_link(event, _told(event, None)))
        evolve(state, event)
    return sorted({link.seq: link for link in links}.values(), key=lambda link: link.seq)


def _turns(event: Event, mission: Mission | None, target: Event) -> bool:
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
            yield from (r for r in state.requests.values() if r.kind in HOLDS_EVERYONE)


def _reaches(state: State, mission: Mission, event: Event) -> bool:
    waiting = mission.wait.kind if mission.wait else None
    match event:
        case RequestAnswered() if request := state.requests.get(event.request):
            held = waiting == "owner" or mission.outcome == "blocked"
            return request.mission == mission.id or (held and request.kind in HOLDS_EVERYONE)
        case FleetPaused():
            return mission.turn_live
        case FleetResumed():
            return waiting == "paused"
        case BudgetChanged(mission=""):
            return waiting == "daily_cap"
        case HostLost():
            return mission.slot is not None and event.host == mission.host
        case MissionEnded():
            return event.mission in mission.queued.depends_on
    return False


def _link(event: Event, text: str) -> Link:
    return Link(event.seq, event.time, event.type, text)


def _told(event: Event, mission: Mission | None) -> str:
    """`mission` is its state before the event, if the event is the mission's own."""
    text = _by_the_owner(event) or _by_the_fleet(event, mission) or describe(event)
    text = one_line(text.replace(":\n  ", ": ").replace("\n  ", "; "), TEXT_CHARS)
    text = text or event.type.replace("_", " ")
    return text[0].upper() + text[1:] + "." * (text[-1] not in '.!?…"')


def _by_the_owner(event: Event) -> str | None:
    match event:
        case MissionQueued():
            who = "you" if event.source == "owner" else f"the {event.source}"
            return f'{who} asked for "{one_line(event.title or event.goal, 200)}"'
        case MissionResumed():
            return "you resumed it"
        case MissionSuspended():
            return "its run ended, so nothing happens until it is resumed"
        case CancelRequested():
            return "you cancelled it"
        case Steered():
            return f'you told the agent "{one_line(event.text, 200)}"'
        case FleetPaused():
            return (
                f"the fleet was paused: {event.reason}" if event.reason else "you paused the fleet"
            )
        case FleetResumed() if event.actor.startswith("checker"):
            return "the fleet carried on"
        case FleetResumed():
            return "you let the fleet carry on"
        case RequestAnswered():
            who = "you" if event.by == "owner" else event.by
            return f'{event.request} was answered by {who}: "{one_line(event.text, 200)}"'
    return None


def _by_the_fleet(event: Event, mission: Mission | None) -> str | None:
    match event:
        case TurnRequested() if mission:
            return f"so {_turn(event, mission)}"
        case TurnEnded(ending="completed", report=report) if report:
            said = one_line(report.detail or report.summary, 200)
            return f'the agent {CLAIMS[report.status]}: "{said}"'
        case CheckFinished() if not event.error and event.kind != "hindsight":
            return _check(event)
        case ToolCalled():
            return f"the agent called {describe(event)}"
        case ToolFinished():
            return f"the call failed: {event.error}" if event.error else "the call succeeded"
        case LoopNoticed():
            return f"the same call kept failing: {event.what}"
        case RequestOpened():
            return f"so you were asked ({event.request}): {event.text}"
        case WaitStarted():
            return f"so it was {describe(event)}"
        case MissionReopened():
            return "so it went back into the queue"
        case LeaseGranted():
            return f"so it was taken up on {event.host}"
        case MissionEnded():
            ended = f"{event.mission} ended as {event.outcome.replace('_', ' ')}"
            return f"{'so ' * bool(mission)}{ended}: {event.reason}"
    return None


def _turn(request: TurnRequested, mission: Mission) -> str:
    if request.task in TASKS:
        return TASKS[request.task].format(round=request.round)
    if request.role != "worker":
        return f"the {request.role} was asked ({request.task})"
    if request.round == mission.round:
        return f"round {request.round} went on"
    if not mission.history:
        return f"the agent was set to work, in round {request.round}"
    warning = ", with a warning that it was stuck" * request.stuck
    return f"the failure went back to the agent, in round {request.round}{warning}"


def _check(check: CheckFinished) -> str:
    counts = f" ({check.counts})" * bool(check.counts.runner)
    if check.kind == "baseline":
        ending = "timed out" if check.exit_code is None else f"exited {check.exit_code}"
        return f"before any work, the test command {ending}{counts}"
    if check.kind == "plan" and check.green:
        return f"the plan's tests were run, and found usable{counts}"
    name = {"plan": "plan's check", "quick": "quick check"}.get(check.kind, "check")
    return f"the {name} was {check_result(check)}"


def hindrances(state: State, mission: Mission, running: bool) -> Iterable[str]:
    """What an unfinished mission is waiting for, which no event of its own may say."""
    for request in state.requests_of(mission.id):
        yield f"{request.request} waits for your answer: see `automata inbox`."
    if mission.ended or mission.slot is not None:
        return
    needed = [
        name for name in mission.queued.depends_on if state.missions[name].outcome != "passed"
    ]
    if needed:
        yield f"It cannot start until {', '.join(needed)} has passed."
    elif not (running and state.is_served(mission)):
        yield f"It waits for `automata {'run' if mission.queued.in_place else 'start'}`."
    elif state.paused:
        yield "It waits for `automata resume`: the fleet is paused."
    else:
        yield "It waits for a free worker."
