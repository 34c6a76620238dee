"""Reading the GitHub issue that the owner has named."""

import os
import re
from dataclasses import dataclass

from actors.runtime.issues import goal_of, issues_home, new_remarks
from adapters.github.api import GitHub
from adapters.github.errors import RefusedError
from adapters.github.location import Location
from automata.workspace import Workspace
from events.issues import IssueOrigin, Remark
from events.settings import Settings
from toolkit.errors import SetupError
from toolkit.git.repository import Repository

REFERENCE = re.compile(
    r"(?:#?|(?P<short>[\w.-]+/[\w.-]+)#|(?:https?://)?(?:www\.)?(?P<long>[^/]+/[^/]+/[^/]+)"
    r"/(?:issues|pull)/)(?P<number>[1-9][0-9]{0,8})(?(long)(?:[/?#].*)?)"
)


@dataclass(frozen=True)
class NamedIssue:
    origin: IssueOrigin
    goal: str
    remarks: tuple[Remark, ...]


def read_issue(workspace: Workspace, settings: Settings, reference: str) -> NamedIssue:
    """As it stands now: naming it adopts its text, whoever wrote that."""
    at, _ = issues_home(Repository.open(workspace.root), settings, os.environ)
    number, api = number_in(reference, at), GitHub(at, os.environ)
    try:
        issue = api.issue(number)
    except RefusedError as error:
        if not error.is_gone:
            raise
        raise SetupError(f"{at} has no issue #{number} that gh's login can see.") from error
    if issue.pull_request is not None:
        raise SetupError(f"#{number} is a pull request, not an issue: {issue.html_url}")
    if issue.number != number:
        raise SetupError(f"Issue #{number} has been moved to {issue.html_url}")
    if issue.state != "open":
        raise SetupError(f"Issue #{number} is closed. Reopen it first: {issue.html_url}")
    goal = goal_of(number, issue.title, issue.body or "")
    return NamedIssue(IssueOrigin(str(at), number, issue.html_url), goal, new_remarks(api, number))


def number_in(reference: str, at: Location) -> int:
    """An address is only compared. No request goes where it points."""
    if not (found := REFERENCE.fullmatch(reference.strip())):
        raise SetupError(f"--issue must be a number, #NUMBER or an issue's URL, not {reference!r}.")
    named = f"{at.host}/{found['short']}" if found["short"] else found["long"] or str(at)
    if named.lower() != str(at).lower():
        raise SetupError(f"That issue is in {named}, and this project's issues are in {at}.")
    return int(found["number"])
