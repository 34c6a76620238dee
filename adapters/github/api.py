"""What Automata asks of one repository on GitHub. It has no call that merges."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from adapters.github.client import Client
from adapters.github.errors import NoReplyError, RefusedError
from adapters.github.location import Location
from adapters.github.resources import (
    CheckRun,
    CheckRuns,
    CollaboratorAccess,
    Issue,
    IssueEvent,
    PostedComment,
    Pull,
    Repo,
    Review,
    Status,
    Statuses,
    User,
)

ACTIONS_JOB = re.compile(r"/actions/runs/\d+/jobs?/(\d+)")
LOG_TRIES = 2


class GitHub:
    """Every call may raise one of `errors.py`."""

    def __init__(self, at: Location, environment: Mapping[str, str], cache: Path | None = None):
        self.at, self.client = at, Client(at.host, environment, cache)
        self.path = f"repos/{at.owner}/{at.name}"

    def repository(self) -> Repo:
        """The repository. It also tests a login, since a workflow's token has no user."""
        return self.client.get(self.path, Repo)

    def can_write(self, user: User | None) -> bool:
        """Whether they have write access. `author_association` calls a mere reader MEMBER too."""
        if not user or user.is_bot:
            return False
        path = f"{self.path}/collaborators/{quote(user.login, safe='')}/permission"
        try:
            return self.client.get(path, CollaboratorAccess).permission in ("admin", "write")
        except RefusedError as error:
            if error.status == 404:
                return False
            if error.status == 403 and user.login.lower() == self.at.owner.lower():
                return True  # Only a login that can write may ask.
            raise

    def issue(self, number: int) -> Issue:
        return self.client.get(f"{self.path}/issues/{number}", Issue)

    def labelled_issues(self, label: str) -> list[Issue]:
        """The open ones, oldest first."""
        query = {"labels": label, "state": "open", "sort": "created", "direction": "asc"}
        issues = self.client.all(f"{self.path}/issues", Issue, **query)
        return [issue for issue in issues if issue.pull_request is None]

    def issue_events(self, number: int) -> list[IssueEvent]:
        return self.client.all(f"{self.path}/issues/{number}/events", IssueEvent)

    def comments(self, number: int) -> list[PostedComment]:
        return self.client.all(f"{self.path}/issues/{number}/comments", PostedComment)

    def comment(self, number: int, body: str) -> PostedComment:
        return self.client.send(
            "POST", f"{self.path}/issues/{number}/comments", PostedComment, body=body
        )

    def pull(self, number: int) -> Pull:
        return self.client.get(f"{self.path}/pulls/{number}", Pull)

    def pulls_from(self, owner: str, branch: str) -> list[Pull]:
        """The requests from that branch, open or not."""
        pulls = self.client.all(f"{self.path}/pulls", Pull, head=f"{owner}:{branch}", state="all")
        return [pull for pull in pulls if pull.head.ref == branch]

    def open_pull(self, owner: str, branch: str, base: str, title: str, body: str) -> Pull:
        head = branch if owner == self.at.owner else f"{owner}:{branch}"
        fields = {"title": title, "head": head, "base": base, "body": body}
        return self.client.send("POST", f"{self.path}/pulls", Pull, **fields)

    def describe_pull(self, number: int, body: str) -> Pull:
        return self.client.send("PATCH", f"{self.path}/pulls/{number}", Pull, body=body)

    def reviews(self, number: int) -> list[Review]:
        return self.client.all(f"{self.path}/pulls/{number}/reviews", Review)

    def review_comments(self, number: int) -> list[PostedComment]:
        return self.client.all(f"{self.path}/pulls/{number}/comments", PostedComment)

    def reply(self, number: int, thread: int, body: str) -> PostedComment:
        """`thread` is the id of a thread's first comment on the diff."""
        path = f"{self.path}/pulls/{number}/comments/{thread}/replies"
        return self.client.send("POST", path, PostedComment, body=body)

    def check_runs(self, ref: str) -> list[CheckRun]:
        pages = self.client.pages(f"{self.path}/commits/{quote(ref)}/check-runs", CheckRuns)
        return [run for page in pages for run in page.check_runs]

    def statuses(self, ref: str) -> list[Status]:
        """The latest of each context."""
        pages = self.client.pages(f"{self.path}/commits/{quote(ref)}/status", Statuses)
        return [status for page in pages for status in page.statuses]

    def job_log(self, run: CheckRun) -> str:
        """Empty if it is no job of GitHub Actions, or the log cannot be had.

        Logs come from another host, which a firewall may close.
        """
        job = ACTIONS_JOB.search(run.details_url or "")
        if not job and run.app and run.app.slug != "github-actions":
            return ""
        path = f"{self.path}/actions/jobs/{job[1] if job else run.id}/logs"
        for _ in range(LOG_TRIES):
            with suppress(RefusedError, NoReplyError):
                return self.client.text(path)
        return ""
