"""How events change the standing fleet: its planner's sessions, improvements and approvals."""

from msgspec.structs import replace

from events.missions import LeaseGranted, MissionEnded
from events.owner import FleetResumed, MissionQueued, RequestAnswered
from events.purpose import (
    ChangeCommitted,
    ChangeProposed,
    ChangeRuled,
    FleetConfigured,
    PlannerTaskSettled,
    TrialJudged,
)
from events.settings import Settings
from events.system import SupervisorStarted
from projections.folds.fold import Fold
from projections.improvements import Improvement, Override, setting_value
from projections.purpose import BEGIN, IMPROVE, JUDGE_CHANGE, REFILL, RETROSPECT, SPLIT
from projections.rules.settings import STORED
from projections.state import State
from projections.text.wording import render

WORKTREE_SETTINGS = ("prepare", "copy_files", "serial_checks")

fold: Fold[State] = Fold()


def lowered_cap(state: State, settings: Settings) -> float | None:
    """A lower cap from `budget` outlasts a start, until the setting itself is changed."""
    cap, setting = state.owners_cap, settings.daily_budget_usd
    unchanged = setting == (state.configured or settings).daily_budget_usd
    return cap if cap and unchanged and (setting is None or cap < setting) else None


def reconfigure(state: State, settings: Settings) -> None:
    """Put settings in force, at a start and at the supervisor's restart after a crash."""
    state.owners_cap = lowered_cap(state, settings)
    state.settings = state.improvements.tuned(settings)
    _fall_back_on_proposed_check(state)
    if state.owners_cap:
        state.settings = replace(state.settings, daily_budget_usd=state.owners_cap)
    before, state.configured = state.configured or settings, settings
    for mission in state.live_missions():  # A mended `prepare` reaches those that still wait.
        for name in () if mission.lease.epoch else WORKTREE_SETTINGS:
            if getattr(mission.settings, name) == getattr(before, name):
                mission.settings = replace(mission.settings, **{name: getattr(settings, name)})


def _fall_back_on_proposed_check(state: State) -> None:
    if not state.settings.test.strip():
        state.settings = replace(state.settings, test=state.purpose.check)


@fold.on
def record_fleet_configured(state: State, event: FleetConfigured) -> None:
    state.policy, state.own_checkout = event.policy, event.own_checkout


@fold.on
def record_supervisor_started(state: State, event: SupervisorStarted) -> None:
    if event.standing and state.purpose.idle and state.purpose.idle.faulty:
        state.purpose.wake()


@fold.on
def record_fleet_resumed(state: State, event: FleetResumed) -> None:
    state.purpose.wake()


@fold.on
def record_mission_queued(state: State, event: MissionQueued) -> None:
    if not event.planner_task or event.source == "owner":
        return
    purpose, kind = state.purpose, event.planner_task.kind
    if kind in (BEGIN, REFILL):
        purpose.idle, purpose.news = None, False
    elif kind == RETROSPECT:
        purpose.unreviewed = 0
    elif kind == IMPROVE:
        key = event.planner_task.facts.key
        state.improvements.add(Improvement(event.mission, key, event.goal))
        if key:
            state.health.addressed[key] = event.seq
        else:
            purpose.findings = purpose.findings[1:]
    elif kind == JUDGE_CHANGE:
        purpose.unruled += 1
    elif kind != SPLIT:
        return
    purpose.task, purpose.objections, purpose.replaces = event.mission, None, ""


@fold.on
def record_planner_task_settled(state: State, event: PlannerTaskSettled) -> None:
    purpose, task = state.purpose, state.missions[event.task]
    purpose.task, purpose.objections, task.answer = "", None, None
    if task.queued.planner_task and task.queued.planner_task.kind in (BEGIN, REFILL):
        purpose.faults = purpose.faults + 1 if event.fault else 0
        purpose.await_news = event.await_news
        purpose.last_fault = render(event.fault) if event.fault else ""
    if event.fault and (improvement := state.improvements.latest.get(event.task)):
        improvement.status, improvement.verdict = "dropped", render(event.fault)


@fold.on
def record_lease_granted(state: State, event: LeaseGranted) -> None:
    """A mission takes up the improvements that are in force when it starts, and keeps them."""
    mission, improvements = state.missions[event.mission], state.improvements
    if event.epoch == 1 and mission.kind != "run":
        mission.settings = improvements.tuned(mission.settings)
        mission.policy = improvements.value_of("policy", mission.policy)
    if mission.kind == "worktree":
        state.health.started.setdefault(mission.id, event.seq)


@fold.on
def record_mission_ended(state: State, event: MissionEnded) -> None:
    mission = state.missions[event.mission]
    if mission.checks.proposed and event.outcome == "passed":
        state.purpose.check = state.purpose.check or mission.settings.test
        _fall_back_on_proposed_check(state)
    if mission.kind == "worktree" and (mission.lease.epoch or not state.purpose.idle):
        state.purpose.news = True
    if mission.kind == "planner_task" or event.outcome == "blocked":
        return
    state.consents.pop(mission.id, None)
    if mission.lease.epoch and mission.kind != "run":
        state.improvements.in_a_row = 0
        state.purpose.unreviewed += event.outcome != "cancelled"


@fold.on
def record_change_proposed(state: State, event: ChangeProposed) -> None:
    improvement, change = state.improvements.latest[event.improvement], event.change
    improvement.change, improvement.request = change, event.request
    improvement.words, state.purpose.unruled = event.words, 0
    if event.refusal:
        improvement.status, improvement.verdict = "dropped", render(event.refusal)
        improvement.change = replace(change, text="")
    elif change.kind == "code":
        improvement.status, improvement.verdict = "queued", "it goes on as a mission"
    elif event.for_judge:
        improvement.status = "judging"
    else:
        improvement.status = "asking" if event.request else "applying"


@fold.on
def record_change_ruled(state: State, event: ChangeRuled) -> None:
    purpose = state.purpose
    if improvement := state.improvements.latest.get(event.task):
        improvement.status = "dropped" if event.refusal else "applying"
        improvement.verdict = render(event.refusal) if event.refusal else ""
    elif (guidance := purpose.guidance) and guidance.task == event.task:
        purpose.guidance = None
        if event.refusal:
            return
        purpose.lessons = guidance.lessons or purpose.lessons
        if guidance.strategy:
            purpose.strategy = guidance.strategy
            state.improvements.overrides.pop("strategy", None)


@fold.on
def record_request_answered(state: State, event: RequestAnswered) -> None:
    request, improvement = state.requests.get(event.request), state.improvements.current
    if not request or request.kind != "improvement":
        return
    if request.mission:
        turn = state.missions[request.mission].turns.last_request
        state.consents[request.mission] = (turn.seq if turn else 0, event.approved)
    elif improvement and improvement.request == event.request:
        improvement.status = "applying" if event.approved else "dropped"
        improvement.verdict = "" if event.approved else f"not approved: {render(event.text)[:200]}"


@fold.on
def record_change_committed(state: State, event: ChangeCommitted) -> None:
    if not event.improvement:
        return
    improvement = state.improvements.latest[event.improvement]
    if event.undo:
        improvement.status = "reverted"
        improvement.verdict += event.error and f" Its commit was not undone: {event.error}"
    elif event.error:
        improvement.status, improvement.verdict = "dropped", event.error
    else:
        improvement.status, improvement.commit, improvement.since = "trial", event.commit, event.seq
        improvement.earlier = state.improvements.overrides.get(improvement.target)
        _put_in_force(state, improvement, _override(state, improvement, event.shadows))


def _override(state: State, improvement: Improvement, prompt_version: str) -> Override | None:
    change = improvement.change
    assert change
    match change.kind:
        case "strategy":
            return Override(state.purpose.strategy, change.text)
        case "policy":
            return Override(state.policy, change.text)
        case "setting" if state.supervisor:
            owners = getattr(state.supervisor.settings, change.name)
            return Override(owners, setting_value(change, STORED))
        case "prompt" if prompt_version:
            return Override(prompt_version, change.text)
    return None  # The commit itself is the change.


@fold.on
def record_trial_judged(state: State, event: TrialJudged) -> None:
    improvement = state.improvements.latest[event.improvement]
    if not improvement.in_force:
        return  # The owner undid it meanwhile.
    improvement.status = "kept" if event.keep else "reverting"
    improvement.verdict = render(event.reason)
    if not event.keep:
        _put_in_force(state, improvement, _as_before(state, improvement))
    elif improvement.key:
        state.health.addressed[improvement.key] = event.seq


def _as_before(state: State, improvement: Improvement) -> Override | None:
    ours = state.improvements.overrides.get(improvement.target)
    if improvement.target == "policy" and ours and ours.value.strip() == state.policy.strip():
        # A restart has read it from the file, and the file is not read again before the next.
        earlier = improvement.earlier
        return Override(state.policy, earlier.value if earlier else ours.shadows)
    return improvement.earlier


def _put_in_force(state: State, improvement: Improvement, override: Override | None) -> None:
    overrides = state.improvements.overrides
    overrides.pop(improvement.target, None)
    if override:
        overrides[improvement.target] = override
    change = improvement.change
    if change and change.kind == "setting" and state.supervisor:
        value = getattr(state.improvements.tuned(state.supervisor.settings), change.name)
        state.settings = replace(state.settings, **{change.name: value})
