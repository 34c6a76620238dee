from pathlib import Path

import click

from actors.owner import Owner
from automata.commands.options import cwd_option
from automata.settings import given_settings
from automata.workspace import Workspace


@click.command()
@click.argument("mission")
@click.argument("text", nargs=-1, required=True)
@cwd_option
def steer(cwd: Path, mission: str, text: tuple[str, ...]) -> None:
    """Tell a mission's agent something. It hears it before its next request.

    \b
    Example:
      automata steer M-001 "Keep the public interface as it is"
    """
    with Workspace.at(cwd).open() as opened:
        Owner(opened.site).steer(mission, " ".join(text))
    click.echo("The agent will hear it before its next request.")


@click.command()
@cwd_option
def pause(cwd: Path) -> None:
    """Interrupt every agent, and spend nothing until `automata resume`.

    \b
    Example:
      automata pause
    """
    with Workspace.at(cwd).open() as opened:
        Owner(opened.site).pause()
    click.echo("Paused.")


@click.command()
@cwd_option
def resume(cwd: Path) -> None:
    """Carry on after a pause, several failures in a row, or trouble with the account.

    \b
    Example:
      automata resume
    """
    with Workspace.at(cwd).open() as opened:
        Owner(opened.site).carry_on()
    click.echo("Carrying on.")


@click.command()
@click.argument("usd")
@click.option("--mission", default="", metavar="ID", help="This mission's cap, not the day's.")
@cwd_option
def budget(cwd: Path, usd: str, mission: str) -> None:
    """Set the running fleet's cap per day, or one mission's. USD may be "none".

    \b
    Example:
      automata budget 20 --mission M-003
    """
    workspace = Workspace.at(cwd)
    cap = given_settings(workspace, {"budget_usd": usd})["budget_usd"]
    with workspace.open() as opened:
        Owner(opened.site).set_budget(cap, mission)
    click.echo("The cap is lifted." if cap is None else f"The cap is ${cap:.2f}.")
