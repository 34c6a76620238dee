"""The whole state of a workspace: every projection, and the events that concern several."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from events.base import Event, MissionEvent
from events.missions import MissionEnded, MissionReopened
from events.opinions import DirectionsGiven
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
    RolledBack,
)
from events.settings import Settings
from events.system import ActorFailed, ActorStarted, HostLost, SupervisorStarted, Unreadable
from events.turns import ToolCalled, TurnEnded, TurnStarted
from projections import analysis, chat, cost, effectiveness, health, mission_fold, purpose, standing
from projections.analysis import Analysis
from projections.chat import Chat
from projections.cost import Cost
from projections.effectiveness import Effectiveness
from projections.fold import Fold
from projections.health import Health
from projections.improvements import Improvements
from projections.mission import Approval, Mission, Word
from projections.purpose import Purpose


class State(Struct):
    seq: int = 0
    time: float = 0.0

    missions: dict[str, Mission] = {}
    live: dict[str, None] = {}  # The missions that a decision may concern, in order.
    foreground: str = ""  # The one mission that may work in the owner's tree.
    last_in_place: str = ""  # The latest one that had a turn there.
    counts: dict[str, int] = {}  # Ids given out, by their letter.
    requests: dict[str, RequestOpened] = {}  # Those that are open.
    answered: int = 0  # The latest answer.

    supervisor: SupervisorStarted | None = None
    settings: Settings = Settings()  # The fleet's; each mission has its own.
    configured: Settings | None = None  # As the standing fleet last started with them.
    owners_cap: float | None = None  # For the day, from `budget`.
    policy: str = ""  # The guard's, for the missions that the fleet queues itself.
    own_checkout: bool = False
    # To land there. Mission -> its last turn by then, and the owner's yes or no.
    consents: dict[str, tuple[int, bool]] = {}
    hosts: dict[str, None] = {}  # Those with a runner.
    paused: FleetPaused | None = None
    unhandled: dict[int, str] = {}  # Event -> why it could not be folded. Not yet reported.
    rollback: RolledBack | None = None

    analyses: dict[str, Analysis] = {}
    last_worker: str = ""
    last_report: TurnEnded | None = None
    chat: Chat = field(default_factory=Chat)
    cost: Cost = field(default_factory=Cost)
    effectiveness: Effectiveness = field(default_factory=Effectiveness)
    health: Health = field(default_factory=Health)
    purpose: Purpose = field(default_factory=Purpose)
    improvements: Improvements = field(default_factory=Improvements)

    @property
    def standing(self) -> bool:
        return bool(self.supervisor and self.supervisor.standing)

    @property
    def self_directed(self) -> bool:
        """Whether the fleet may find work for itself, as it may not with `--drain`."""
        return bool(self.supervisor and self.supervisor.standing and not self.supervisor.drain)

    @property
    def is_amending(self) -> bool:
        """Whether the checker has a change of the fleet's own to commit."""
        changes = self.improvements.latest.values()
        return bool(self.purpose.claude_md) or any(
            c.status in ("applying", "reverting") for c in changes
        )

    def live_missions(self) -> list[Mission]:
        return [self.missions[name] for name in self.live]

    def listed_missions(self) -> list[Mission]:
        return [mission for mission in self.missions.values() if not mission.queued.chore]

    def is_active(self, mission: Mission) -> bool:
        """Whether anything should be running for it."""
        return self.is_served(mission) and not mission.ended and not mission.cancelling

    def is_served(self, mission: Mission) -> bool:
        """`run` serves its own mission and the owner's questions; a standing fleet, all."""
        queued = mission.queued
        if queued.in_place:
            return mission.id == self.foreground
        if queued.chore:
            return queued.source == "owner" or self.self_directed
        return self.standing

    def requests_of(self, mission: str) -> list[RequestOpened]:
        return [request for request in self.requests.values() if request.mission == mission]

    def next_id(self, letter: str, skip: int = 0) -> str:
        return f"{letter}-{self.counts.get(letter, 0) + 1 + skip:03}"

    def take_id(self, name: str) -> None:
        letter, _, number = name.partition("-")
        self.counts[letter] = max(self.counts.get(letter, 0), int(number))


fold: Fold[State] = Fold()


# Each fold, with the field of the state that it keeps. An empty name is the whole state.
FOLDS: tuple[tuple[str, Fold[Any]], ...] = (
    ("chat", chat.fold),
    ("cost", cost.fold),
    ("effectiveness", effectiveness.fold),
    ("health", health.fold),
    ("purpose", purpose.fold),
    ("", standing.fold),
    ("", fold),
)


@cache
def _route(kind: type[Event]) -> list[tuple[str, Callable[[Any, Event], None]]]:
    """Most events concern one fold or none, so a replay need not ask them all."""
    return [(part, handler) for part, each in FOLDS if (handler := each.handler(kind))]


def evolve(state: State, event: Event) -> None:
    """Never raises: an event that cannot be folded is noted, for the supervisor to report."""
    state.seq, state.time = event.seq, event.time
    try:
        if isinstance(event, MissionEvent) and not _evolve_mission(state, event):
            return
        for part, handler in _route(type(event)):
            handler(getattr(state, part) if part else state, event)
    except Exception as error:  # noqa: BLE001
        state.unhandled[event.seq] = f"{event.type}: {error!r}"


def replayed(events: Iterable[Event]) -> State:
    state = State()
    for event in events:
        evolve(state, event)
    return state


def _evolve_mission(state: State, event: MissionEvent) -> bool:
    if isinstance(event, MissionQueued):
        return True
    mission = state.missions[event.mission]
    if mission_fold.is_stale(mission, event):
        return False
    turn = mission.turn
    if (not turn or turn.role == "worker") and (record := state.analyses.get(mission.id)):
        analysis.fold(record, event)
    mission_fold.fold(mission, event)
    return True


@fold.on
def _(state: State, event: Unreadable) -> None:
    state.unhandled[event.seq] = event.error


@fold.on
def _(state: State, event: ActorFailed) -> None:
    state.unhandled.pop(event.about, None)


@fold.on
def _(state: State, event: SupervisorStarted) -> None:
    if event.standing and not state.standing:
        state.foreground = ""  # Left by a `run` that was killed. Only its owner resumes it.
    state.supervisor, state.settings = event, event.settings
    if event.standing:
        standing.reconfigure(state, event.settings)
    for mission in state.live_missions():
        mission_fold.doubt(mission)


@fold.on
def _(state: State, event: ActorStarted) -> None:
    if event.actor.startswith("runner"):
        state.hosts[event.host] = None


@fold.on
def _(state: State, event: HostLost) -> None:
    state.hosts.pop(event.host, None)


@fold.on
def _(state: State, event: MissionQueued) -> None:
    if event.mission in state.missions:
        raise ValueError(f"{event.mission} exists already")
    state.take_id(event.mission)
    mission = Mission(event.mission, event, event.settings, event.policy, event.deadline)
    mission.attended = event.attended
    state.missions[mission.id] = mission
    _bring_forward(state, mission)


@fold.on
def _(state: State, event: MissionResumed) -> None:
    if not state.missions[event.mission].final:
        _bring_forward(state, state.missions[event.mission])
    for request in state.requests_of(event.mission):
        if request.kind in ("budget", "landing"):  # Trying again answers these.
            del state.requests[request.request]


def _bring_forward(state: State, mission: Mission) -> None:
    state.live[mission.id] = None
    state.analyses.setdefault(mission.id, Analysis())
    if mission.queued.in_place:
        state.foreground = mission.id


@fold.on
def _(state: State, event: MissionReopened) -> None:
    state.live[event.mission] = None


@fold.on
def _(state: State, event: CancelRequested) -> None:
    if not state.missions[event.mission].final:
        state.live[event.mission] = None


@fold.on
def _(state: State, event: MissionSuspended) -> None:
    if state.foreground == event.mission:
        state.foreground = ""


@fold.on
def _(state: State, event: MissionEnded) -> None:
    mission = state.missions[event.mission]
    if not mission.queued.chore and event.outcome != "blocked":
        state.health.conclude(event, mission)
    if event.outcome == "blocked":
        return
    state.live.pop(mission.id, None)
    for request in state.requests_of(mission.id):
        del state.requests[request.request]
    _forget_analysis(state, mission.id)


def _forget_analysis(state: State, name: str) -> None:
    if name and name != state.last_worker and name not in state.live:
        state.analyses.pop(name, None)


@fold.on
def _(state: State, event: ToolCalled) -> None:
    turn = state.missions[event.mission].turn
    if event.mission != state.last_worker and turn and turn.role == "worker":
        previous, state.last_worker = state.last_worker, event.mission
        _forget_analysis(state, previous)


@fold.on
def _(state: State, event: TurnStarted) -> None:
    if state.missions[event.mission].queued.in_place:
        state.last_in_place = event.mission


@fold.on
def _(state: State, event: TurnEnded) -> None:
    if event.report and event.report.summary:
        state.last_report = event


@fold.on
def _(state: State, event: DirectionsGiven) -> None:
    if opinion := state.missions[event.mission].opinion:
        before = state.analyses[event.mission]
        opinion.files, opinion.calls = before.files, before.call_count


@fold.on
def _(state: State, event: RolledBack) -> None:
    state.rollback = event


@fold.on
def _(state: State, event: FleetPaused) -> None:
    state.paused = event


@fold.on
def _(state: State, event: FleetResumed) -> None:
    state.paused = None


@fold.on
def _(state: State, event: BudgetChanged) -> None:
    if event.mission:
        mission = state.missions[event.mission]
        mission.settings = replace(mission.settings, budget_usd=event.usd)
    else:
        state.settings = replace(state.settings, daily_budget_usd=event.usd)
        state.owners_cap = event.usd


@fold.on
def _(state: State, event: RequestOpened) -> None:
    state.take_id(event.request)
    state.requests[event.request] = event
    if not event.mission:
        return
    mission = state.missions[event.mission]
    if event.kind == "call":
        mission.asked_calls = tuple(c for c in mission.asked_calls if c.key != event.call)
    else:
        mission.appeal = None


@fold.on
def _(state: State, event: RequestAnswered) -> None:
    request = state.requests.pop(event.request, None)
    if not request:
        return
    state.answered = event.seq
    if request.kind == "failures":
        state.health.forgiven = event.seq
    if request.kind == "overage":
        state.cost.overage = state.cost.overage_allowed = event.approved
    if request.kind == "budget" and event.approved:
        mission = state.missions[request.mission]
        _allow_as_much_again(mission, state.cost.tokens.get(mission.id, 0))
        _bring_forward(state, mission)
    if request.mission:
        _hear_answer(state.missions[request.mission], request, event)


def _allow_as_much_again(mission: Mission, tokens: int) -> None:
    now, first = mission.settings, mission.queued.settings
    mission.settings = replace(
        now,
        budget_usd=now.budget_usd and mission.cost_usd + (first.budget_usd or mission.cost_usd),
        budget_tokens=now.budget_tokens and tokens + (first.budget_tokens or tokens),
    )


def _hear_answer(mission: Mission, request: RequestOpened, answer: RequestAnswered) -> None:
    if request.kind == "tolerate":
        mission.tolerate = answer.approved
    if request.kind == "call" and answer.approved:
        mission.grants += (request.call,)
    if request.weakenings and answer.approved:
        mission.approvals += tuple(Approval(change, "the owner") for change in request.weakenings)
    elif request.kind in ("question", "environment", "test_change", "call"):
        said = f"Asked: {request.text[:500]}\nThe owner answered: {answer.text}"
        mission.words += (Word(answer.seq, said),)
