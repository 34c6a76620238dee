"""Showing a pass on GitHub. Every write is preceded by a look, so it is safe to repeat."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from actors.notifier.pulls import posts
from adapters.github.api import GitHub
from adapters.github.errors import RefusedError
from adapters.github.resources import Pull, User
from events.causes.pulls import Comment
from events.pulls import PullOpened, PullUpdated
from projections.mission import Mission
from projections.pulls import FeedbackAnswer
from toolkit.git.repository import Repository
from toolkit.github_markdown import inert, with_sections, within

TITLE_CHARS = 250
SIGN = "<!-- automata:commit {} -->"
TEMPLATE = re.compile(r"pull_request_template(\.md|\.txt)?", re.IGNORECASE)


def open_request(
    api: GitHub,
    mission: Mission,
    owner: str,
    template: str,
    sections: Mapping[str, str],
    scrub: posts.Scrub,
) -> PullOpened:
    """`owner` has the repository that the branch was pushed to."""
    ended, delivered = mission.ended, mission.delivery.delivered
    assert ended
    assert delivered
    commits = (*mission.pull.superseded, delivered.commit)
    for pull in api.pulls_from(owner, delivered.branch):
        if is_ours(pull, commits):
            return PullOpened(mission.id, pull.number, pull.html_url, 0)
    body = within(scrub(template)[: posts.TEMPLATE_CHARS], sections, posts.HEADINGS)
    title = inert(scrub(delivered.title or mission.title))[:TITLE_CHARS]
    body += f"\n{SIGN.format(commits[0])}"
    pull = api.open_pull(owner, delivered.branch, delivered.base_branch, title, body)
    return PullOpened(mission.id, pull.number, pull.html_url, ended.seq)


def is_ours(pull: Pull, commits: Sequence[str]) -> bool:
    """One that was closed long ago may have had a branch of the same name."""
    is_signed = SIGN.format(commits[0]) in (pull.body or "")
    return pull.state == "open" or pull.head.sha in commits or is_signed


def update_request(
    api: GitHub, mission: Mission, pull: Pull, sections: Mapping[str, str], scrub: posts.Scrub
) -> PullUpdated:
    assert mission.ended
    number, answers, body = pull.number, mission.pull.unanswered, pull.body or ""
    if (fresh := with_sections(body, sections)) != body:
        api.describe_pull(number, fresh)
    said = [*api.comments(number), *api.review_comments(number)] if answers else []
    marked = (each for each in said if posts.answered_in(each.body))
    ours = (each for each in marked if _may_be_ours(api, pull, each.user))
    done = {key for comment in ours for key in posts.answered_in(comment.body)}
    threads = {comment.id for comment in said if comment.path}  # One may have been deleted.
    groups: dict[tuple[int, str], list[FeedbackAnswer]] = {}
    for each in answers:
        thread = each.feedback.thread if isinstance(each.feedback, Comment) else 0
        if each.feedback.key not in done:
            groups.setdefault((thread if thread in threads else 0, each.commit), []).append(each)
    for (thread, _), group in groups.items():
        if thread:
            api.reply(number, thread, posts.answer(group, scrub))
        else:
            api.comment(number, posts.answer(group, scrub))
    return PullUpdated(mission.id, mission.ended.seq, tuple(a.feedback.key for a in answers))


def _may_be_ours(api: GitHub, pull: Pull, user: User | None) -> bool:
    """Anyone can copy the mark of an answer. The login may not be the one that opened it."""
    with suppress(RefusedError):
        return user == pull.user or bool(user and user.is_bot) or api.can_write(user)
    return False


def template_in(repository: Repository, commit: str) -> str:
    """The template as the base has it, looked for in GitHub's order."""
    for folder in (".github/", "", "docs/"):
        listing = repository.run("ls-tree", "-z", "--name-only", commit, "--", folder or ".")
        for path in listing.split("\0"):
            is_file = TEMPLATE.fullmatch(path.removeprefix(folder)) and (
                repository.run("cat-file", "-t", f"{commit}:{path}") == "blob"
            )
            if is_file:
                text = repository.pipe("cat-file", "blob", f"{commit}:{path}")
                return text.decode("utf-8-sig", errors="replace")
    return ""
