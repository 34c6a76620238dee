"""Whether pull requests could be opened and issues read, asked before anything is spent."""

import os
from contextlib import suppress

from msgspec.structs import replace

from actors.runtime.git.bases import find_base
from adapters.github.api import GitHub
from adapters.github.errors import NoReplyError, RateLimitedError, RefusedError
from adapters.github.location import Location, locate
from automata.workspace import Workspace
from events.settings import Settings
from toolkit.errors import SetupError
from toolkit.git.repository import Repository


def github_note(workspace: Workspace, settings: Settings) -> str:
    """Where requests go. Raises for what the owner must mend, and not for what will pass."""
    repository = Repository.open(workspace.root)
    remote = find_base(repository, settings).remote
    if not (at := locate(repository, remote, os.environ)):
        return f"{remote} is on no host that gh serves, so the branch is pushed and a link printed"
    return _reach(at)


def issues_note(workspace: Workspace, settings: Settings) -> str:
    """Which issues the fleet takes. It raises as `github_note` does."""
    from actors.runtime.issues import issues_home

    at, _ = issues_home(Repository.open(workspace.root), settings, os.environ)
    return f"those labelled `{settings.issue_label}` {_reach(at)}"


def _reach(at: Location) -> str:
    try:
        found = GitHub(at, os.environ).repository()
    except (NoReplyError, RateLimitedError) as error:
        return f"on {at}, once it answers. {error}"
    except RefusedError as error:
        raise SetupError(f"gh's login cannot reach {at}. {error}") from error
    if found.archived:
        raise SetupError(f"{at} is archived, so it takes no pull request.")
    return f"on {at}, through your gh login"


def is_on_github(workspace: Workspace, settings: Settings) -> bool:
    with suppress(SetupError):  # No repository, or no remote.
        repository = Repository.open(workspace.root)
        remote = find_base(repository, replace(settings, deliver="pr")).remote
        return locate(repository, remote, os.environ) is not None
    return False
