"""Who labelled an issue, and what it said then. Only the GraphQL API has a body's history."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from msgspec import Struct, field

from adapters.github.api import GitHub
from adapters.github.errors import RefusedError
from adapters.github.resources import IssueEvent, Label, User

T = TypeVar("T")
EDITS_KEPT = 100  # With more, GitHub forgets edits from the middle.
INSTANT = timedelta(microseconds=1)  # A label sets `updated_at` too, to its own second.
KINDS = {"labeled": "LabeledEvent", "unlabeled": "UnlabeledEvent", "renamed": "RenamedTitleEvent"}
# One request, so that the text and its history are of the same moment.
QUERY = """
query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) {
      title body createdAt lastEditedAt
      userContentEdits(first: 100) { nodes { editedAt deletedAt diff } }
      timelineItems(last: 100, itemTypes: [LABELED_EVENT, UNLABELED_EVENT, RENAMED_TITLE_EVENT]) {
        nodes {
          __typename
          ... on LabeledEvent { createdAt label { name } actor { login type: __typename } }
          ... on UnlabeledEvent { createdAt label { name } }
          ... on RenamedTitleEvent { createdAt previousTitle }
        }
      }
      closedByPullRequestsReferences(first: 20) {
        nodes { url state headRefName isCrossRepository }
      }
    }
  }
}
"""


class Nodes(Struct, Generic[T], frozen=True):
    nodes: tuple[T | None, ...] | None = None


class Edit(Struct, frozen=True, rename="camel"):
    edited_at: datetime
    deleted_at: datetime | None = None
    diff: str | None = None


class TimelineItem(Struct, frozen=True, rename="camel"):
    kind: str = field(name="__typename")
    created_at: datetime
    label: Label | None = None
    actor: User | None = None
    previous_title: str = ""


class ClosingPull(Struct, frozen=True, rename="camel"):
    url: str
    state: str
    head_ref_name: str
    is_cross_repository: bool


class History(Struct, frozen=True, rename="camel"):
    title: str
    body: str
    created_at: datetime
    timeline_items: Nodes[TimelineItem]
    last_edited_at: datetime | None = None
    user_content_edits: Nodes[Edit] | None = None
    closed_by_pull_requests_references: Nodes[ClosingPull] | None = None

    def last_change_of(self, label: str) -> TimelineItem | None:
        """Its latest putting on or taking off."""
        changes = reversed(_all(self.timeline_items))
        return next((c for c in changes if c.label and c.label.name.lower() == label.lower()), None)

    def title_at(self, moment: datetime) -> str | None:
        """None after a change within the same second, which may have come first or not."""
        changes = _all(self.timeline_items)
        later = (c for c in changes if c.kind == "RenamedTitleEvent" and c.created_at >= moment)
        if not (first := next(later, None)):
            return self.title
        return first.previous_title if first.created_at > moment else None

    def body_at(self, moment: datetime) -> str | None:
        """None if it cannot be known.

        An edit's `diff` is the whole body after it, though the schema promises only a summary.
        So it is believed only if the latest one is the body as it is now.
        """
        if not self.last_edited_at or self.last_edited_at < moment:
            return self.body
        listed = (self.user_content_edits and self.user_content_edits.nodes) or ()
        edits = _all(self.user_content_edits)
        if len(edits) < len(listed) or len(edits) >= EDITS_KEPT:
            return None
        latest = max((edit.edited_at for edit in edits), default=None)
        if not any(e.edited_at == latest and (e.diff or "") == self.body for e in edits):
            return None
        then = max((edit.edited_at for edit in edits if edit.edited_at <= moment), default=None)
        standing = [edit for edit in edits if edit.edited_at == then]
        is_clear = then != moment or then == self.created_at  # No edit comes before the first text.
        if len(standing) != 1 or standing[0].deleted_at or not is_clear:
            return None
        return standing[0].diff

    def open_pull_from(self, prefix: str) -> str:
        """The address of an open request that would close it, from such a branch of its own."""
        pulls = _all(self.closed_by_pull_requests_references)
        own = (pull for pull in pulls if pull.state == "OPEN" and not pull.is_cross_repository)
        return next((pull.url for pull in own if pull.head_ref_name.startswith(prefix)), "")


class _Repository(Struct):
    issue: History | None = None


class _Data(Struct):
    repository: _Repository


def history_of(api: GitHub, number: int) -> History | None:
    """None if the issue has been deleted or moved."""
    names = {"owner": api.at.owner, "name": api.at.name}
    try:
        return api.client.query(QUERY, _Data, number=number, **names).repository.issue
    except RefusedError:  # No GraphQL on this host or for this token, or an older schema.
        return _without_edits(api, number)


def _without_edits(api: GitHub, number: int) -> History | None:
    """What the REST API tells, where `updated_at` is the only trace of an edit.

    A later comment or event covers that trace. That is harmless only if the author can write,
    since nobody else without write access can edit.
    """
    try:
        events = api.issue_events(number)
        issue = api.issue(number)  # After them, so that it is no older.
    except RefusedError as error:
        if not error.is_gone:
            raise
        return None
    moment = datetime.fromisoformat
    changes = [
        TimelineItem(KINDS[e.event], moment(e.created_at), e.label, e.actor, _title_before(e))
        for e in events
        if e.event in KINDS
    ]
    changes.sort(key=lambda change: change.created_at)
    updated = moment(issue.updated_at)
    times = [each.created_at for each in events] + [c.updated_at for c in api.comments(number)]
    is_explained = any(moment(time) >= updated for time in times if time)
    edited = None if is_explained and api.can_write(issue.user) else updated - INSTANT
    created = moment(issue.created_at or issue.updated_at)
    return History(issue.title, issue.body or "", created, Nodes(tuple(changes)), edited)


def _title_before(event: IssueEvent) -> str:
    return event.rename.before if event.rename else ""


def _all(connection: Nodes[T] | None) -> Sequence[T]:
    return [node for node in (connection and connection.nodes) or () if node is not None]
