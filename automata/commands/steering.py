from pathlib import Path

import click

from actors.runtime.owner import Owner, find_mission
from automata.commands.log_source import used_workspace
from automata.commands.options import cwd_option
from automata.config.settings import parse_setting
from automata.operations.steer import if_idle, resume_fleet, steer_mission
from automata.reporting import print_text
from automata.workspace import Workspace


@click.command()
@click.argument("mission")
@click.argument("text", nargs=-1, required=True)
@cwd_option
def steer(cwd: Path, mission: str, text: tuple[str, ...]) -> None:
    """Tell a mission's agent something. It hears it before its next request.

    Nothing lands until it has. A bare "stop" or "pause" pauses all work instead.

    \b
    Example:
      automata steer M-001 "Keep the public interface as it is"
    """
    with used_workspace(cwd).open() as opened:
        print_text(steer_mission(opened, Owner(opened.site), mission, " ".join(text)).text)


@click.command()
@cwd_option
def pause(cwd: Path) -> None:
    """Interrupt every agent, and spend nothing until `automata resume`.

    \b
    Example:
      automata pause
    """
    with Workspace.at(cwd).open() as opened:
        owner = Owner(opened.site)
        owner.pause()
        print_text(f"Paused until `automata resume`.{if_idle(opened, owner)}")


@click.command()
@cwd_option
def resume(cwd: Path) -> None:
    """Carry on after a pause, several failures in a row, or trouble with the account.

    \b
    Example:
      automata resume
    """
    with Workspace.at(cwd).open() as opened:
        print_text(resume_fleet(opened, Owner(opened.site)))


@click.command()
@click.argument("usd")
@click.option("--mission", metavar="ID", help="This mission's cap, not the day's.")
@cwd_option
def budget(cwd: Path, usd: str, mission: str | None) -> None:
    """Set the running fleet's cap per day, or one mission's. USD may be "none".

    \b
    Example:
      automata budget 20 --mission M-003
    """
    cap = parse_setting("budget_usd", usd, "The cap")
    workspace = Workspace.at(cwd) if mission is None else used_workspace(cwd)
    with workspace.open() as opened:
        owner = Owner(opened.site)
        name = "" if mission is None else find_mission(owner.view.sync(), mission).id
        owner.set_budget(cap, name)
        which = f"The cap of {name}" if name else "The fleet's cap per day"
        now = "lifted" if cap is None else f"${cap:.2f}"
        print_text(f"{which} is {now}.{if_idle(opened, owner)}")
