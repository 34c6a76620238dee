from pathlib import Path

import click

from automata.commands.log_source import used_workspace
from automata.commands.options import cwd_option, json_option
from automata.operations.rollback import VERBS, roll_back
from automata.reporting import print_json, print_text


@click.command()
@click.option(
    "--to",
    type=click.IntRange(0),
    metavar="N",
    help="0 is before the plan.  [default: the last round]",
)
@click.option("--mission", metavar="ID", help="[default: the latest in this tree]")
@click.option("--undo", is_flag=True, help="Undo the last rollback. Again, the one before.")
@cwd_option
@json_option
def rollback(cwd: Path, as_json: bool, to: int | None, mission: str | None, undo: bool) -> None:
    """Restore the tree as it was before round N. Branch, index and stash stay as they are.

    \b
    Example:
      automata rollback --to 2
    """
    with used_workspace(cwd).open() as opened:
        done, changes, uncovered = roll_back(opened, mission, to, undo=undo)
    if as_json:
        about = {"mission": done.mission, "round": done.round, "undo": done.undo}
        print_json(about | {"changes": changes, "uncovered": uncovered})
        return
    for path, how in changes.items():
        print_text(f"{VERBS[how]:8} {path}")
    if undo:
        when, back = "the last rollback", ""
    else:
        when = f"round {done.round}" if done.round else "the plan"
        back = ", and `automata rollback --undo` brings it back"
    print_text(f"The tree is as it was before {when}.")
    for left in uncovered:
        print_text(f"Not rolled back: {left}.")
    print_text(f"What it held until now is commit {done.undo[:12]}{back}.")
