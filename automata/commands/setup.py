"""`automata setup`"""

import json
import os
from pathlib import Path

import click

from automata.commands.options import cwd_option, json_option
from automata.kit.changes import apply
from automata.kit.setup import files_that_disable_hooks, plan_setup


@click.command()
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@cwd_option
@json_option
def setup(dry_run: bool, cwd: Path, as_json: bool) -> None:
    """Prepare a project for interactive Claude Code.

    Merges the tool guard and the report check into .claude/settings.json and the MCP server into
    .mcp.json, adds the /ceo-intake command and ignore entries, and makes docs/ and tests/ if they
    are absent. A second run changes nothing.

    \b
    Example:
      automata setup --dry-run
    """
    changes = plan_setup(cwd)
    for change in changes:
        verb = "update" if os.path.lexists(change.path) else "create"
        if not dry_run:
            apply(change)
        if not as_json:
            done = f"would {verb}" if dry_run else f"{verb}d"
            why = f" ({change.why})" if change.why else ""
            click.echo(f"{done} {change.path.relative_to(cwd)}{why}")
    if as_json:
        paths = [str(change.path.relative_to(cwd)) for change in changes]
        click.echo(json.dumps({"dry_run": dry_run, "changed": paths}))
    elif not changes:
        click.echo("Already set up; nothing to change.")
    for path in files_that_disable_hooks(cwd):
        click.echo(f"warning: no hook runs while {path} sets disableAllHooks", err=True)
