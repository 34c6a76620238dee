"""A GitHub issue as a mission: its goal, and what was said on it."""

from collections.abc import Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from actors.runtime.git.bases import Base, find_base
from adapters.github.api import GitHub
from adapters.github.location import Location, locate
from events.issues import IssueOrigin, Remark
from events.owner import MissionQueued
from events.settings import Settings
from projections.mission import shortened
from projections.text.formatting import paragraphs, printable
from toolkit.errors import SetupError
from toolkit.git.repository import Repository
from toolkit.visible_markdown import split_quotes, visible

TRUSTED_CHARS, MATERIAL_CHARS = 20_000, 2000
MATERIAL_MAX = 20  # Remarks for one mission, so that no stranger can fill the log or a prompt.


def issues_home(
    repository: Repository, settings: Settings, environment: Mapping[str, str]
) -> tuple[Location, Base]:
    """The repository that pull requests would go to, whatever `deliver` is, and their base."""
    try:
        base = find_base(repository, replace(settings, deliver="pr"))
    except SetupError as error:
        raise SetupError(f"Issues are read where a pull request would go. {error}") from error
    if not (at := locate(repository, base.remote, environment)):
        raise SetupError(
            f"Issues are read from GitHub, and the remote {base.remote} is on no host that gh "
            "serves. GH_REPO can name the repository."
        )
    return at, base


def goal_of(number: int, title: str, body: str) -> str:
    """A title is not Markdown, so all that has a glyph was seen."""
    shown = visible(f"    {title}").strip()
    return paragraphs(shown, visible(body), f"Closes #{number}")


def as_mission(draft: MissionQueued, issue: IssueOrigin, goal: str) -> MissionQueued:
    return replace(draft, goal=goal, title=draft.title or shortened(printable(goal)), issue=issue)


def new_remarks(api: GitHub, number: int, known: Sequence[Remark] = ()) -> tuple[Remark, ...]:
    """What a person with write access quotes is not their own words."""
    can_write, seen = cache(api.can_write), {remark.id for remark in known}
    found = []
    for comment in api.comments(number):
        if comment.id in seen:
            continue
        author, text = comment.user.login if comment.user else "", visible(comment.body)
        material, own = split_quotes(text) if can_write(comment.user) else (text, "")
        whose = f"quoted by {author}" if material != text else author
        found.append(Remark(comment.id, whose, material[:MATERIAL_CHARS], trusted=False))
        found.append(Remark(comment.id, author, own[:TRUSTED_CHARS], trusted=True))
    room = MATERIAL_MAX - sum(not remark.trusted for remark in known)
    latest = [remark for remark in reversed(found) if remark.text and not remark.trusted][:room]
    return tuple(each for each in found if each.text and (each.trusted or each in latest))
