from pathlib import Path

import click

from automata.actions.sweeping import Swept, sweep
from automata.commands.options import cwd_option, json_option
from automata.reporting import print_json, print_text
from automata.workspace import Workspace
from projections.plurals import counted


@click.command()
@click.option(
    "--days",
    type=click.IntRange(0, 100_000),
    default=30,
    metavar="N",
    help="Only of missions that ended at least this long ago.  [default: 30]",
)
@click.option("--dry-run", is_flag=True, help="Say what would go, and remove nothing.")
@cwd_option
@json_option
def gc(cwd: Path, days: int, dry_run: bool, as_json: bool) -> None:
    """Remove the worktrees, checkpoints, transcripts and outputs of old missions.

    It never removes events, work that has not landed, or anything of a mission that can be resumed.

    \b
    Example:
      automata gc --days 7 --dry-run
    """
    workspace, swept = Workspace.at(cwd), Swept()
    if workspace.known_id():
        with workspace.open() as opened:
            swept = sweep(opened, days, dry_run=dry_run)
    if as_json:
        print_json(swept)
        return
    print_text(
        f"{'Would remove' if dry_run else 'Removed'} {counted(len(swept.worktrees), 'worktree')}, "
        f"{counted(swept.checkpoints, 'checkpoint')} and {counted(swept.files, 'stored file')} "
        f"({swept.bytes / 1e6:.1f} MB)."
    )
    if swept.kept:
        print_text(
            "These may hold work that never landed. `git worktree remove --force` drops one:"
        )
        print_text("\n".join(f"  {folder}" for folder in swept.kept))
