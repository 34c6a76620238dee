"""How the events of GitHub issues change the state."""

from events.causes.issues import Withdrawn
from events.issues import IssueDeclined, IssueDiscussed, IssuesLookedAt, IssueWithdrawn
from events.missions import MissionEnded
from events.owner import FleetResumed, MissionQueued
from events.system import SupervisorStarted
from projections.folds.fold import Fold
from projections.issues import ISSUES, issue_key
from projections.rules.issues import is_watching
from projections.state import State

fold: Fold[State] = Fold()


@fold.on
def record_mission_queued(state: State, event: MissionQueued) -> None:
    if event.part_of:
        state.missions[event.mission].remarks = state.missions[event.part_of].remarks


@fold.on
def record_issue_discussed(state: State, event: IssueDiscussed) -> None:
    for name in (event.mission, *state.missions[event.mission].parts):
        state.missions[name].remarks += event.remarks


@fold.on
def record_issue_withdrawn(state: State, event: IssueWithdrawn) -> None:
    for name in (event.mission, *state.missions[event.mission].parts):
        state.missions[name].withdrawn = Withdrawn(event.why)


@fold.on
def record_issue_declined(state: State, event: IssueDeclined) -> None:
    issue = event.issue
    state.issues.declined[issue_key(issue.repository, issue.number)] = issue.labelled


@fold.on
def record_issues_looked_at(state: State, event: IssuesLookedAt) -> None:
    state.issues.looked = event.after


@fold.on
def record_supervisor_started(state: State, event: SupervisorStarted) -> None:
    _outdate(state, event.seq)


@fold.on
def record_fleet_resumed(state: State, event: FleetResumed) -> None:
    _outdate(state, event.seq)


@fold.on
def record_mission_ended(state: State, event: MissionEnded) -> None:
    if state.missions[event.mission].kind == "worktree":
        _outdate(state, event.seq)


def _outdate(state: State, seq: int) -> None:
    """Trouble is forgotten once no request will be made that could end it."""
    state.issues.outdated = seq
    if state.pulls.troubles and state.standing and not is_watching(state):
        state.pulls.troubles.pop(ISSUES, None)
        if not state.pulls.followed:
            state.pulls.troubles.pop("", None)
