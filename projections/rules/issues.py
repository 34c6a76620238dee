"""Which mission an issue has, and when a mission's start waits for a look at its issue."""

from events.base import Event
from events.issues import IssueDiscussed, IssueOrigin, Remark
from events.owner import MissionQueued
from projections.issues import ISSUES, issue_key
from projections.mission import Mission
from projections.rules.judging import is_planners
from projections.rules.pulls import has_given_up
from projections.state import State


def from_issues(state: State) -> list[Mission]:
    """The missions whose issue can still withdraw them, or tell them something."""
    live = (mission for mission in state.live_missions() if mission.queued.issue)
    return [m for m in live if not (m.final or m.cancelling or m.delivery.landed)]


def is_watching(state: State) -> bool:
    return state.standing and bool(state.settings.issue_label or from_issues(state))


def is_unreachable(state: State) -> bool:
    return has_given_up(state, "") or has_given_up(state, ISSUES)


def awaits_look(state: State) -> bool:
    return state.issues.looked < state.issues.outdated and is_watching(state)


def is_unconfirmed(state: State, mission: Mission) -> bool:
    """Whether its issue may have been withdrawn since it was last looked at.

    One that the owner named goes ahead when GitHub is away.
    """
    issue = (mission.whole or mission.queued).issue
    if not issue or mission.lease.epoch or not awaits_look(state):
        return False
    return bool(issue.label) or not is_unreachable(state)


def has_begun(state: State, mission: Mission) -> bool:
    """Whether an agent has been asked to work on it, or on a part of it."""
    return any(state.missions[name].turns.last_request for name in (mission.id, *mission.parts))


def closed_by(mission: Mission) -> list[str]:
    """The `Closes #12` lines of its commit and request. Only the owner's words close an issue.

    An issue's own text may say "the fix #3 broke it", and must not close that.
    """
    from toolkit.conventions.commit_style import closing_lines

    queued = mission.queued
    if is_planners(mission):
        return []
    own = "\n".join((queued.title, queued.goal, *queued.criteria))
    return closing_lines(queued.issue.closing if queued.issue else own)


def taken_by(state: State, issue: IssueOrigin) -> Mission | None:
    """The mission because of which the issue is not queued again.

    After one that was cancelled, or whose request has ended, it can be asked for anew: by name, or
    by putting the label on again.
    """
    from toolkit.conventions.commit_style import closing_lines

    key, endings = issue_key(issue.repository, issue.number), (f" #{issue.number}", issue.url)
    likely = [each.id for each in state.missions.headings() if issue.number in each.issues]
    for mission in map(state.missions.read, reversed(likely)):
        queued = mission.queued
        if had := queued.issue:
            is_its = issue_key(had.repository, had.number) == key
        else:
            is_named = queued.source == "owner" and str(issue.number) in queued.goal
            closing = closing_lines(queued.goal) if is_named and mission.kind == "worktree" else ()
            is_its = any(line.endswith(endings) for line in closing)
        if not is_its or mission.withdrawn:
            continue
        end = mission.ended if mission.outcome == "cancelled" else mission.pull.closed
        is_same_label = had is not None and had.labelled == issue.labelled
        if not end or (issue.label and (is_same_label or issue.labelled <= end.time)):
            return mission
    return None


def queueing(mission: MissionQueued, remarks: tuple[Remark, ...]) -> list[Event]:
    return [mission, IssueDiscussed(mission.mission, remarks)] if remarks else [mission]
