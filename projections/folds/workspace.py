"""How events change what spans missions: which are live, the hosts, pauses and caps."""

from msgspec.structs import replace

from events.checks import LagChanged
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
    RolledBack,
)
from events.system import (
    ActorFailed,
    ActorStarted,
    HistoryLost,
    HostLost,
    SupervisorStarted,
    Unreadable,
)
from events.turns import ToolCalled, TurnEnded, TurnStarted
from projections.analysis import Analysis
from projections.folds import fleet, missions
from projections.folds.fold import Fold
from projections.mission import Mission
from projections.state import State

fold: Fold[State] = Fold()
RUNS_MAX = 10  # Each hands what it inherited on to the next, so more would add little.


@fold.on
def record_unreadable(state: State, event: Unreadable) -> None:
    state.unhandled[event.seq] = state.unreadable[event.seq] = event.error


@fold.on
def record_actor_failed(state: State, event: ActorFailed) -> None:
    state.unhandled.pop(event.about, None)


@fold.on
def record_supervisor_started(state: State, event: SupervisorStarted) -> None:
    if event.standing and not state.standing:
        state.foreground = ""  # Left by a `run` that was killed. Only its owner resumes it.
    state.supervisor, state.settings = event, event.settings
    if event.standing:
        fleet.reconfigure(state, event.settings)
    for mission in state.live_missions():
        missions.require_recheck(mission)


@fold.on
def record_actor_started(state: State, event: ActorStarted) -> None:
    if event.actor.startswith("runner"):
        state.hosts[event.host] = None


@fold.on
def record_history_lost(state: State, event: HistoryLost) -> None:
    if event.last_mission:
        state.take_id(event.last_mission)


@fold.on
def record_host_lost(state: State, event: HostLost) -> None:
    state.hosts.pop(event.host, None)


@fold.on
def record_mission_queued(state: State, event: MissionQueued) -> None:
    if event.mission in state.missions:
        raise ValueError(f"{event.mission} exists already")
    state.take_id(event.mission)
    mission = Mission(event.mission, event, event.settings, event.policy, event.deadline)
    mission.added_check = event.added_check
    planned = event.source == "planner" and not (event.planner_task or event.part_of)
    mission.checks.proposed = planned and not state.settings.test.strip()
    mission.attended = event.attended
    state.missions[mission.id] = mission
    bring_forward(state, mission)


@fold.on
def record_mission_resumed(state: State, event: MissionResumed) -> None:
    if not state.missions[event.mission].final:
        bring_forward(state, state.missions[event.mission])
    for request in state.requests_of(event.mission):
        if request.kind in (
            "budget",
            "landing",
            "push",
            "fault",
            "unheard",
        ):  # Trying again answers these.
            del state.requests[request.request]


def bring_forward(state: State, mission: Mission) -> None:
    state.live[mission.id] = None
    state.analyses.setdefault(mission.id, Analysis())
    if mission.kind == "run":
        state.foreground = mission.id


@fold.on
def record_mission_reopened(state: State, event: MissionReopened) -> None:
    state.live[event.mission] = None


@fold.on
def record_cancel_requested(state: State, event: CancelRequested) -> None:
    if not state.missions[event.mission].final:
        state.live[event.mission] = None


@fold.on
def record_mission_suspended(state: State, event: MissionSuspended) -> None:
    if state.foreground == event.mission:
        state.foreground = ""


@fold.on
def record_mission_ended(state: State, event: MissionEnded) -> None:
    mission = state.missions[event.mission]
    if mission.kind != "planner_task" and event.outcome != "blocked":
        state.health.conclude(event, mission)
    if event.outcome == "blocked":
        return
    if event.outcome == "passed" and mission.kind == "run":
        state.since_pass = []
    state.live.pop(mission.id, None)
    for request in state.requests_of(mission.id):
        del state.requests[request.request]
    _forget_analysis(state, mission.id)


def _forget_analysis(state: State, name: str) -> None:
    if name and name != state.last_worker and name not in state.live:
        state.analyses.pop(name, None)


@fold.on
def record_tool_called(state: State, event: ToolCalled) -> None:
    if event.mission != state.last_worker and state.missions[event.mission].being_worked_on:
        previous, state.last_worker = state.last_worker, event.mission
        _forget_analysis(state, previous)


@fold.on
def record_turn_started(state: State, event: TurnStarted) -> None:
    if state.missions[event.mission].kind == "run":
        state.last_in_place = event.mission
        others = (name for name in state.since_pass if name != event.mission)
        state.since_pass = [event.mission, *others][:RUNS_MAX]


@fold.on
def record_turn_ended(state: State, event: TurnEnded) -> None:
    if event.report and event.report.summary:
        state.last_report = event


@fold.on
def record_directions_given(state: State, event: DirectionsGiven) -> None:
    if opinion := state.missions[event.mission].checks.opinion:
        before = state.analyses[event.mission]
        opinion.files, opinion.calls = before.files, before.call_count


@fold.on
def record_lag_changed(state: State, event: LagChanged) -> None:
    state.lags.pop(event.branch, None)
    if event.lag:
        state.lags[event.branch] = event.lag


@fold.on
def record_rolled_back(state: State, event: RolledBack) -> None:
    state.rollback = event


@fold.on
def record_fleet_paused(state: State, event: FleetPaused) -> None:
    state.paused = event


@fold.on
def record_fleet_resumed(state: State, event: FleetResumed) -> None:
    state.paused = None


@fold.on
def record_budget_changed(state: State, event: BudgetChanged) -> None:
    if event.mission:
        mission = state.missions[event.mission]
        mission.settings = replace(mission.settings, budget_usd=event.usd)
    else:
        state.settings = replace(state.settings, daily_budget_usd=event.usd)
        state.owners_cap = event.usd
