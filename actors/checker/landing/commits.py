"""A mission's commit: its message, in the style of the project's log, and its signature."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from actors.runtime.git.bases import trailer_of
from actors.runtime.site import Site
from events.causes.delivery import CommitBlocked
from events.check_results import FullResult
from projections.mission import Mission
from projections.rules.issues import closed_by
from projections.rules.waivers import is_skipped, may_fail
from projections.text.formatting import paragraphs
from toolkit.conventions.commit_style import (
    SUBJECT_CHARS,
    closing_only,
    headline,
    subject_for,
)
from toolkit.conventions.project_log import project_log
from toolkit.git.authorship import SigningError, commit_as_user
from toolkit.git.repository import Repository

BODY_CHARS_MAX = 4000


class CommitBlockedError(Exception):
    def __init__(self, cause: CommitBlocked) -> None:
        self.cause = cause


@dataclass(frozen=True)
class Committer:
    """Commits as the user. A signer that fails blocks that, unless the owner has waived it."""

    main: Repository
    waivers: Sequence[CommitBlocked]

    def __call__(self, tree: str, parents: Sequence[str], message: str) -> str:
        if not is_skipped(self.waivers, "signing"):
            try:
                return commit_as_user(self.main, tree, parents, message)
            except SigningError as error:
                if not may_fail(self.waivers, "signing"):
                    blocked = CommitBlocked("signing", str(error)[-1000:], error.hung)
                    raise CommitBlockedError(blocked) from error
        return commit_as_user(self.main, tree, parents, message, sign=False)

    def left_unsigned(self, commit: str) -> bool:
        """Whether git is set to sign, and the waiver let this commit go without."""
        if not may_fail(self.waivers, "signing"):
            return False
        header = self.main.run("cat-file", "commit", commit).partition("\n\n")[0]
        return self.main.setting("commit.gpgSign", "bool") == "true" and "\ngpgsig" not in header


def checked_message(site: Site, main: Repository, mission: Mission, check: FullResult) -> str:
    """The message as the commit-msg hook left it, or as it is written where there is none."""
    message = check.hooks.message or message_for(site, main, mission, check.delivered)
    trailer = trailer_of(site, mission)
    return message if trailer in message else f"{message}\n\n{trailer}"


def message_for(site: Site, main: Repository, mission: Mission, tree: str) -> str:
    goal = "\n".join((mission.queued.title, mission.queued.goal, *mission.queued.criteria))
    asked_to_close = closed_by(mission)
    own = closing_only(mission.delivery.message, asked_to_close)
    subject, _, body = own.strip()[:BODY_CHARS_MAX].partition("\n")
    if not subject:
        goal = closing_only(headline(goal), asked_to_close) + f"\n{goal}"
        paths = list(main.top_changes(mission.delivery.onto, tree))
        asked = f"{_revision(mission)}\n{goal}" if mission.delivery.delivered else goal
        subject = subject_for(asked, paths, project_log(main, mission.delivery.onto))
        is_whole = headline(goal).rstrip(".:")[-20:].lower() in subject.lower()
        body = "" if is_whole else _wrapped(headline(goal)[:BODY_CHARS_MAX])
    closing = [line for line in asked_to_close if line.lower() not in body.lower()]
    checked = _wrapped(f"Checked by: {mission.check_line}")
    return paragraphs(subject, body.strip(), checked, "\n".join(closing), trailer_of(site, mission))


def _revision(mission: Mission) -> str:
    if mission.delivery.conflicts:
        return f"Fix the conflicts with {mission.settings.base or 'the base'}"
    return "Address feedback"


def _wrapped(text: str) -> str:
    return textwrap.fill(text, SUBJECT_CHARS, break_long_words=False, break_on_hyphens=False)
