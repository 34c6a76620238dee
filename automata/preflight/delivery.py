"""Where a mission's work will go, settled before anything is spent."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from automata.workspace import Workspace
from events.settings import Settings
from toolkit.errors import SetupError
from toolkit.git.repository import Repository


def with_delivery(
    workspace: Workspace, settings: Settings, flags: Mapping[str, Any], *, in_place: bool
) -> Settings:
    """The settings with the base by name, so that a later `git switch` does not change it."""
    if in_place:
        if flags.get("deliver") or flags.get("base"):
            raise SetupError(
                "`run` works in your own tree and makes no commit, so it takes no --deliver or "
                "--base. Give them to `automata mission add`, then run `automata start --drain`."
            )
        return replace(settings, deliver="land", base="")
    if settings.deliver == "land":
        if flags.get("base"):
            raise SetupError("--base needs --deliver branch or --deliver pr.")
        return replace(settings, base="")
    from actors.runtime.git.bases import check_base  # `run` has no use for it.

    return replace(settings, base=check_base(Repository.open(workspace.root), settings).name)


def describe_delivery(workspace: Workspace, settings: Settings) -> str:
    """What a mission that is queued now would start from, and where it would end."""
    from actors.runtime.git.base_branch import describe_base
    from actors.runtime.git.bases import find_base, push_remote

    repository = Repository.open(workspace.root)
    if settings.deliver == "land":
        return describe_base(repository, settings.land_branch)
    base = find_base(repository, settings)
    pushed = f", pushed to {push_remote(repository, base)}" if settings.deliver == "pr" else ""
    text = f"Base: {base.name}{', fetched first' if base.remote else ''}."
    text += f" Each mission ends on a branch of its own{pushed}."
    if not repository.holds(base.ref, "HEAD"):
        text += " Some of the commits that you have checked out are not in it."
    return text
