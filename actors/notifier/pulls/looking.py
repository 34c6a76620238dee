"""One look at an open pull request: has it ended, and is there feedback that is new?"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from actors.notifier.pulls import posts
from adapters.github import resources
from adapters.github.api import GitHub
from adapters.github.ci import CiResult, checks_of, log_of
from adapters.github.errors import RefusedError
from events.base import Event
from events.causes.pulls import BaseConflicts, CiFailed, Comment, Feedback
from events.pulls import FeedbackReceived, PullClosed
from projections.mission import Mission
from projections.rules.pulls import is_unpublished
from toolkit.visible_markdown import split_quotes, visible

TEXT_CHARS, CONTEXT_CHARS, REASON_CHARS = 8000, 3000, 1000
LOGS_MAX = 5  # A matrix fails in the same way many times.
REASONS_MAX = 3
ASKING = ("COMMENTED", "CHANGES_REQUESTED")  # Neither an approval, a draft nor dismissed.
APPROVING = re.compile(
    r"(?:\W|\+1|:\w+:|\b(?:lgtm|looks (?:good|great|fine)|to me|approved?|ship it|thanks"
    r"|thank you|nice|great|good|work|job|merging|now)\b)*+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Said:
    """A review's text or a comment, by anyone."""

    time: str
    user: resources.User | None
    comment: Comment
    asks: bool  # It is more than a word of approval.


@dataclass(frozen=True)
class Look:
    api: GitHub
    mission: Mission
    scrub: posts.Scrub

    @cached_property
    def pull(self) -> resources.Pull:
        opened, delivered = self.mission.pull.opened, self.mission.delivery.delivered
        assert opened
        assert delivered
        pull = self.api.pull(opened.number)
        if pull.head.ref != delivered.branch:
            moved = f"{pull.html_url} is not for {delivered.branch}. Has the remote changed?"
            raise RefusedError(404, "the mission's request", moved)
        return pull

    @property
    def is_complete(self) -> bool:
        """GitHub tests for conflicts only when asked, and has the answer a little later."""
        return self.pull.state != "open" or self.pull.mergeable is not None

    def events(self, *, is_read: bool = False) -> list[Event]:
        """`is_read` spares the comments and reviews."""
        if self.pull.state != "open":
            return [self._closed()]
        seen = self.mission.pull.seen
        new = [] if is_read else [said for said in self._said() if said.comment.key not in seen]
        comments, refusal = self._from_writers([said for said in new if said.asks])
        feedback: list[Feedback] = [*comments]
        if self._is_at_rest():
            key = f"conflict:{self.pull.head.sha}"
            if self.pull.mergeable is False and key not in seen:
                feedback.append(BaseConflicts(key, self.pull.base.ref))
            # A token may lack leave to read CI. The next look reports that, with nothing to lose.
            with suppress(*[RefusedError] * bool(feedback)):
                feedback += self._failures()
        if refusal and not feedback:
            raise refusal
        return [FeedbackReceived(self.mission.id, tuple(feedback))] if feedback else []

    def _is_at_rest(self) -> bool:
        """Whether its head is the latest work. What is wrong with an older one may be mended."""
        mission = self.mission
        is_latest = self.pull.head.sha not in mission.pull.superseded
        return mission.outcome == "passed" and is_latest and not is_unpublished(mission)

    def _closed(self) -> PullClosed:
        pull, name = self.pull, self.mission.id
        if pull.merged or pull.merged_at:
            return PullClosed(name, True, pull.merged_by.login if pull.merged_by else "")
        closer = self.api.issue(pull.number).closed_by
        trusted, _ = self._from_writers([said for said in self._said() if said.comment.text])
        words = "\n".join(each.text for each in trusted[: -REASONS_MAX - 1 : -1])
        return PullClosed(name, False, closer.login if closer else "", words[:REASON_CHARS])

    def _from_writers(self, said: list[Said]) -> tuple[list[Comment], RefusedError | None]:
        """With GitHub's refusal, if it would not say of someone whether they can write."""
        writers, refusal = set(), None
        for user in {each.user for each in said}:
            try:
                writers |= {user} if self.api.can_write(user) else set()
            except RefusedError as error:
                refusal = error
        return [each.comment for each in said if each.user in writers], refusal

    def _said(self) -> list[Said]:
        """In order of time, without what Automata posted and what came with an approval."""
        said = (each for each in self._everything_said() if each.comment.text or each.asks)
        return sorted(said, key=lambda each: each.time)

    def _everything_said(self) -> Iterator[Said]:
        number = self.pull.number
        on_diff, reviews = self.api.review_comments(number), self.api.reviews(number)
        for each in self.api.comments(number):
            yield self._as_said(each.created_at, each.user, f"comment:{each.id}", each.body)
        for review in reviews:
            if review.state in ASKING:
                time, key = review.submitted_at or "", f"review:{review.id}"
                yield self._as_said(time, review.user, key, review.body or "")
        silent = {review.id for review in reviews if review.state not in ASKING}
        threads: dict[int, list[str]] = {}
        for each in on_diff:
            thread = each.in_reply_to_id or each.id
            earlier = threads.setdefault(thread, [each.diff_hunk])
            if each.pull_request_review_id not in silent:
                place = f"{each.path}:{each.line}" if each.line else each.path
                context = "\n".join(earlier)
                key = f"line:{each.id}"
                yield self._as_said(
                    each.created_at, each.user, key, each.body, place, thread, context
                )
            earlier.append(f"{each.user.login if each.user else 'Someone'} wrote: {each.body}")

    def _as_said(
        self,
        time: str,
        user: resources.User | None,
        key: str,
        body: str,
        place: str = "",
        thread: int = 0,
        context: str = "",
    ) -> Said:
        """What they quote is not their own words, and nor is what the page hides."""
        quoted, own = split_quotes("" if posts.answered_in(body) else visible(body))
        around = self.scrub("\n".join(filter(None, (context, quoted))))[-CONTEXT_CHARS:]
        text, author = self.scrub(own)[:TEXT_CHARS], user.login if user else ""
        asks = not APPROVING.fullmatch(own or quoted)  # A line right under a quotation is in it.
        return Said(time, user, Comment(key, author, text, place, thread, around), asks)

    def _failures(self) -> list[CiFailed]:
        head, seen = self.pull.head.sha, self.mission.pull.seen
        red = [check for check in checks_of(self.api, head).values() if check.state == "red"]
        keyed = {f"ci:{head}:{check.slug}": check for check in red}
        new = [(key, c) for key, c in keyed.items() if key not in seen and self._is_ours(c)]
        return [
            CiFailed(
                key, check.name, head, log_of(self.api, check, self.scrub) if n < LOGS_MAX else ""
            )
            for n, (key, check) in enumerate(new)
        ]

    def _is_ours(self, check: CiResult) -> bool:
        """By the base's latest result for that check. While it has none and one runs, not yet."""
        states = [each[check.name].state for each in self._bases if check.name in each]
        finished = [state for state in states if state != "running"]
        return finished[0] == "green" if finished else not states

    @cached_property
    def _bases(self) -> list[dict[str, CiResult]]:
        """The results of the base's tip, then of the commit that the request last saw."""
        found = []
        for ref in (self.pull.base.ref, self.pull.base.sha):
            try:
                found.append(checks_of(self.api, ref))
            except RefusedError as error:
                if error.status not in (404, 422):  # The base was renamed or rewritten.
                    raise
        return found
