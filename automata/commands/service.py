import os
import shlex
import subprocess
import sys
from pathlib import Path

import click

from automata.commands.options import cwd_option
from automata.fleet.login_variables import login_variables
from automata.fleet.services import MANAGERS, service_environment
from automata.workspace import Workspace
from toolkit.errors import SetupError
from toolkit.files import write_whole

manager_option = click.option(
    "--manager",
    type=click.Choice(list(MANAGERS)),
    default="launchd" if sys.platform == "darwin" else "systemd",
    help="[default: this system's]",
)


@click.group()
def service() -> None:
    """Run the fleet as a launchd agent or a systemd user unit.

    \b
    Example:
      automata service install --workers 2
    """


@service.command()
@click.option("--workers", metavar="N", help="Missions at once.  [default: the setting]")
@click.option("--env", "more", metavar="NAME", multiple=True, help="Pass this variable on too.")
@click.option("--start/--no-start", default=True, help="Start it now too.  [default: start]")
@manager_option
@cwd_option
def install(
    cwd: Path, workers: str | None, more: tuple[str, ...], start: bool, manager: str
) -> None:
    """Start the fleet at login, and again whenever it fails.

    The service gets this shell's PATH and its variables for Automata and the agent, keys included,
    in a file that only you can read. Install it again after changing them.

    \b
    Example:
      automata service install --env DATABASE_URL
    """
    from automata.commands.start import require_fleet_can_start

    workspace = Workspace.at(cwd)
    settings = require_fleet_can_start(workspace, {"workers": workers})
    named = login_variables(workspace.root, settings, os.environ)
    environment = service_environment(os.environ, [*more, *named])
    if "AUTOMATA_AGENT_CMD" in environment:  # It may have been relative to this folder.
        environment["AUTOMATA_AGENT_CMD"] = settings.agent_cmd
    unit = MANAGERS[manager](workspace.root, workspace.register())
    flags = ("--workers", str(settings.workers)) if workers else ()
    replacing = unit.path.exists()
    try:
        write_whole(unit.path, unit.definition(flags, environment))
        for link in unit.links:
            link.parent.mkdir(exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(unit.path)
    except ValueError as error:
        raise SetupError(
            f"A service cannot hold one of this shell's variables ({error}). "
            f"Unset whichever is not plain text: {', '.join(sorted(environment))}."
        ) from error
    click.echo(unit.path)
    click.echo(f"It starts at login, with {', '.join(sorted(environment))}.", err=True)
    complaint = ""
    if start:
        if replacing:
            _tell_manager(unit.stopping)
        complaint = _tell_manager(unit.starting)
    if start and not complaint:
        click.echo(f"It is started. Its output is in {unit.output}.", err=True)
    else:
        commands = " && ".join(map(shlex.join, unit.starting))
        why = f" ({complaint})" if complaint else ""
        click.echo(f"It is not running yet{why}. To start it now: {commands}", err=True)


@service.command()
@manager_option
@cwd_option
def uninstall(cwd: Path, manager: str) -> None:
    """Stop the service and remove it. The log and the work stay.

    \b
    Example:
      automata service uninstall
    """
    workspace = Workspace.at(cwd)
    unit = MANAGERS[manager](workspace.root, workspace.register()) if workspace.known_id() else None
    if not unit or not unit.path.exists():
        click.echo("No service is installed for this workspace.")
        return
    if complaint := _tell_manager(unit.stopping):
        click.echo(f"It was not stopped ({complaint}). `automata stop` does that.", err=True)
    for path in (*unit.links, unit.path):
        path.unlink(missing_ok=True)
    click.echo(f"Removed {unit.path}")


def _tell_manager(commands: list[list[str]]) -> str:
    """What went wrong, if anything."""
    for argv in commands:
        try:
            done = subprocess.run(argv, input="", capture_output=True, text=True, timeout=30)
        except (OSError, subprocess.TimeoutExpired) as error:
            return str(error)
        if done.returncode:
            return done.stderr.strip() or f"{argv[0]} exited {done.returncode}"
    return ""
