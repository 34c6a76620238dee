from pathlib import Path

import click

from automata.commands.options import cwd_option, json_option
from automata.operations.gc import Collected, collect_garbage
from automata.reporting import print_json, print_text
from automata.workspace import Workspace
from projections.text.plurals import counted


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
    workspace, found = Workspace.at(cwd), Collected()
    if workspace.known_id():
        with workspace.open() as opened:
            found = collect_garbage(opened, days, dry_run=dry_run)
    if as_json:
        print_json(found)
        return
    print_text(
        f"{'Would remove' if dry_run else 'Removed'} {counted(len(found.worktrees), 'worktree')}, "
        f"{counted(found.checkpoints, 'checkpoint')} and {counted(found.files, 'stored file')} "
        f"({found.bytes / 1e6:.1f} MB)."
    )
    if found.kept:
        print_text(
            "These may hold work that never landed. `git worktree remove --force` drops one:"
        )
        print_text("\n".join(f"  {folder}" for folder in found.kept))
