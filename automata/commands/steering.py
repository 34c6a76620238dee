from pathlib import Path

import click

from actors.owner import Owner, mission_id
from automata.commands.options import cwd_option
from automata.config.settings import parse_setting
from automata.history.record import if_idle, used_workspace
from automata.reporting import print_text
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
    with used_workspace(cwd).open() as opened:
        Owner(opened.site).steer(mission, " ".join(text))
        print_text(f"The agent will hear it before its next request.{if_idle(opened)}")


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
        print_text(f"Paused until `automata resume`.{if_idle(opened)}")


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
        print_text(f"Resumed.{if_idle(opened)}")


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
    cap = parse_setting("budget_usd", usd, "The cap")
    which = f"The cap of {mission_id(mission)}" if mission else "The fleet's cap per day"
    now = "lifted" if cap is None else f"${cap:.2f}"
    with Workspace.at(cwd).open() as opened:
        Owner(opened.site).set_budget(cap, mission)
        print_text(f"{which} is {now}.{if_idle(opened)}")
