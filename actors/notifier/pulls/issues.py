"""One look at the issues: take those that are labelled, and follow those that have a mission."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from actors.notifier.conversation.incoming import Orderer
from actors.runtime.issues import as_mission, goal_of, new_remarks
from actors.runtime.port import LogPort
from actors.runtime.site import Site
from adapters.github.api import GitHub
from adapters.github.errors import RefusedError
from adapters.github.issue_history import History, TimelineItem, history_of
from adapters.github.resources import Issue
from events.base import Event
from events.causes.issues import IssueNotTaken, Obstacle, Withdrawal
from events.issues import IssueDeclined, IssueDiscussed, IssueOrigin, IssueWithdrawn, Remark
from events.owner import Announced, CancelRequested, MissionQueued, Steered
from projections.issues import issue_key
from projections.mission import Mission
from projections.rules.issues import from_issues, has_begun, queueing, taken_by
from projections.state import State

WITH_CREATION_SECONDS = 10  # A template's labels are put on a moment after the issue is opened.


@dataclass
class Unchanged:
    """Issues as they were when last dealt with. It only saves requests, and is kept in memory."""

    labelled: dict[str, Issue] = field(default_factory=dict)  # By address.
    followed: dict[str, Issue] = field(default_factory=dict)  # By mission.


@dataclass(frozen=True)
class IssueLook:
    """Each issue is settled in a commit of its own, so a look can be cut off anywhere."""

    site: Site
    port: LogPort
    api: GitHub
    order: Orderer
    template_labels: Callable[[], set[str]]
    unchanged: Unchanged

    def run(self) -> None:
        with self.port.reading() as state:
            label, missions = state.settings.issue_label, [m.copy() for m in from_issues(state)]
        listed = {each.number: each for each in (self.api.labelled_issues(label) if label else ())}
        for mission in missions:
            origin = mission.queued.issue
            if origin and origin.repository.lower() == str(self.api.at).lower():
                # A list that changes between two pages skips an item, so its silence says nothing.
                self._follow(mission, origin, listed.get(origin.number) or self._issue(origin))
        for issue in listed.values():
            if self.unchanged.labelled.get(issue.html_url) != issue and self._take(issue, label):
                self.unchanged.labelled[issue.html_url] = issue

    def _issue(self, origin: IssueOrigin) -> Issue | None:
        try:
            issue = self.api.issue(origin.number)
        except RefusedError as error:
            if not error.is_gone:
                raise
            self.api.repository()  # A login that has lost the whole repository is told the same.
            return None
        return issue if issue.number == origin.number else None

    def _follow(self, mission: Mission, origin: IssueOrigin, issue: Issue | None) -> None:
        if issue and self.unchanged.followed.get(mission.id) == issue:
            return
        if not has_begun(self.port.state, mission) and (why := self._withdrawal(origin, issue)):
            self.port.act(lambda state: _withdrawing(state, mission.id, why))
            self.unchanged.labelled.pop(issue.html_url if issue else origin.url, None)
        elif issue:
            if remarks := new_remarks(self.api, origin.number, mission.remarks):
                self.port.act(lambda state: _passing_on(state, mission.id, remarks))
            self.unchanged.followed[mission.id] = issue

    def _withdrawal(self, origin: IssueOrigin, issue: Issue | None) -> Withdrawal | None:
        if not issue or issue.state != "open":
            return "closed" if issue else "gone"
        if not origin.label:
            return None
        if not issue.has_label(origin.label):
            return "unlabelled"
        if not (history := history_of(self.api, origin.number)):
            return "gone"
        change = history.last_change_of(origin.label)  # It may have been off between two looks.
        return "unlabelled" if change and change.created_at.timestamp() != origin.labelled else None

    def _take(self, issue: Issue, label: str) -> bool:
        """Says whether that settles it until the issue changes."""
        origin = IssueOrigin(str(self.api.at), issue.number, issue.html_url, label)
        with self.port.reading() as state:
            if taken_by(state, replace(origin, label="")):
                return False  # Whenever it was labelled. That may end with no change to the issue.
        if not (history := history_of(self.api, issue.number)):
            return True
        if not (change := history.last_change_of(label)):
            self._decline(origin, "labeller_unknown")
            return False
        origin = replace(origin, labelled=change.created_at.timestamp())
        with self.port.reading() as state:
            if change.kind != "LabeledEvent" or taken_by(state, origin) or _told(state, origin):
                return True
        title, body = history.title_at(change.created_at), history.body_at(change.created_at)
        if not self.api.can_write(change.actor):
            self._decline(origin, "no_access", change.actor.login if change.actor else "Somebody")
        elif self._is_from_template(history, change, label):
            self._decline(origin, "template")
        elif request := history.open_pull_from("automata/"):  # Another log's, or a lost one's.
            self._decline(origin, "in_request", request)
        elif title is None or body is None:
            self._decline(origin, "text_unknown")
        else:
            return self._queue(origin, goal_of(issue.number, title, body))
        return True

    def _is_from_template(self, history: History, change: TimelineItem, label: str) -> bool:
        """GitHub records a template's label as if the issue's author had put it on."""
        seconds = (change.created_at - history.created_at).total_seconds()
        return seconds <= WITH_CREATION_SECONDS and label.lower() in self.template_labels()

    @cached_property
    def _draft(self) -> MissionQueued:
        return self.order("The labelled issues", "")

    def _queue(self, origin: IssueOrigin, goal: str) -> bool:
        if self._draft.settings.issue_label != origin.label:
            return False  # The setting has been changed, and the supervisor has yet to restart.
        mission, remarks = (
            as_mission(self._draft, origin, goal),
            new_remarks(self.api, origin.number),
        )
        self.site.conceal(goal)

        def events(state: State) -> list[Event]:
            numbered = replace(mission, mission=state.next_id("M"))
            return [] if taken_by(state, origin) else queueing(numbered, remarks)

        self.port.act(events)
        return True

    def _decline(self, origin: IssueOrigin, obstacle: Obstacle, detail: str = "") -> None:
        """What strangers and bots do is logged, and is no reason to write to the owner."""
        reason = IssueNotTaken(origin.number, origin.url, obstacle, detail)
        news = [] if obstacle == "no_access" else [Announced(reason)]
        events = [IssueDeclined(origin, reason), *news]
        self.port.act(lambda state: [] if _told(state, origin) else events)


def _told(state: State, origin: IssueOrigin) -> bool:
    return state.issues.declined.get(issue_key(origin.repository, origin.number)) == origin.labelled


def _withdrawing(state: State, name: str, why: Withdrawal) -> list[Event]:
    mission = state.missions[name]
    if has_begun(state, mission) or mission.final or mission.cancelling:
        return []
    return [IssueWithdrawn(name, why), *map(CancelRequested, (*mission.parts, name))]


def _passing_on(state: State, name: str, remarks: tuple[Remark, ...]) -> list[Event]:
    """An agent that is at work already hears a maintainer as it would hear the owner."""
    mission = state.missions[name]
    if mission not in from_issues(state):
        return []
    told = (each for each in remarks if each.trusted and has_begun(state, mission))
    return [IssueDiscussed(name, remarks), *(Steered(name, each.text) for each in told)]
