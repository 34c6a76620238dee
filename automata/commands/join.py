import os
from pathlib import Path

import click
from redis import RedisError

from actors.runtime.git.remote import Remote
from actors.runtime.git.trees import open_root
from automata.commands.options import cwd_option
from automata.config.user_file import redis_url
from automata.fleet.launcher import run_actors
from automata.preflight.mission import require_repository
from automata.registry import ID
from automata.server.outside import connect_outside
from automata.workspace import Workspace
from events.log.servers.client import ClientServer
from events.log.stream import Log
from events.system import HostLost
from toolkit.errors import SetupError


@click.command()
@click.argument("workspace_id", metavar="[WORKSPACE]", required=False)
@click.option("--remote", help="The git remote that the hosts share: a name or a URL.")
@cwd_option
def join(cwd: Path, workspace_id: str | None, remote: str | None) -> None:
    """Run agents and checks, in this clone, for a fleet whose home is another machine.

    AUTOMATA_REDIS_URL names their server. WORKSPACE is the id that `automata doctor` prints at
    home; it can be left out if only one fleet uses the server, or once this clone has joined.

    \b
    Example:
      automata join --remote origin
    """
    workspace = Workspace.at(cwd)
    require_repository(workspace)
    os.environ["AUTOMATA_WORKSPACE"] = _fleet_to_join(workspace, workspace_id)
    if remote:
        os.environ["AUTOMATA_GIT_REMOTE"] = remote
    with workspace.open() as opened:
        site = opened.site
        state = site.view().sync()
        if site.is_home(state):
            raise SetupError("This is the fleet's home host. Use `automata start` here.")
        Remote(site, open_root(site)).refs()  # Raises if the remote cannot be reached.
        click.echo(f"{site.host} joins workspace {site.log.workspace}.", err=True)
        run_actors(workspace.root, ("runner", "checker"), {})
        site.log.writer("cli").commit([HostLost(site.host)])  # Its missions need not wait.


def _fleet_to_join(workspace: Workspace, given: str | None) -> str:
    """Before the workspace is opened, which would start a log under a mistyped id."""
    if not (url := redis_url()):
        raise SetupError("Set AUTOMATA_REDIS_URL to the server that the home host uses.")
    known = workspace.known_id()
    with connect_outside(url, given or known or "any") as redis:
        try:
            keys = list(redis.scan_iter("automata:*:beat:supervisor", count=1000))
        except RedisError as error:
            raise SetupError(f"`join` needs the server's SCAN command: {error}") from error
        running = sorted({found for key in keys for found in ID.findall(key.decode())})
        if known and Log(ClientServer(redis), known).head() > 1:  # More than having been opened.
            if given not in (None, known):
                raise SetupError(f"This clone belongs to workspace {known}. Join from another.")
            return known
    if given in running or (not given and len(running) == 1):
        return given or running[0]
    if not running:
        raise SetupError("No fleet is running on that server. Run `automata start` at home first.")
    raise SetupError(f"Name the workspace to join. These are running: {', '.join(running)}.")
