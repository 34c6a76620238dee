"""`automata integrity`: compare the working tree's tests with those of a commit."""

import gc
import json
from pathlib import Path

import click
from msgspec import to_builtins

from automata.commands.options import cwd_option, json_option
from projections.text.plurals import counted
from toolkit.git.repository import Repository
from toolkit.integrity.compare import find_weakenings


@click.command()
@click.option("--base", default="HEAD", show_default=True, metavar="REF", help="Compare with this.")
@cwd_option
@json_option
def integrity(base: str, cwd: Path, as_json: bool) -> None:
    """Tell whether the working tree's tests ask less than those of REF.

    Untracked files count. No test is run, and no server is needed.
    Exits 0 if the tests are as strong as they were, and 1 if they were weakened.

    \b
    Example:
      automata integrity --base "$(git merge-base origin/main HEAD)"
    """
    gc.disable()  # Nearly all that the comparison makes is in use until it ends.
    repository = Repository.open(cwd)
    before, after = repository.tree_of(base), repository.snapshot()
    changed = repository.changes(before, after)
    found = find_weakenings(repository.tree(before), repository.tree(after), changed)
    if as_json:
        verdict = "weakened" if found else "clean"
        # Unlike msgspec's, this encoder can escape a file name that is not UTF-8.
        click.echo(json.dumps({"verdict": verdict, "base": base, "weakenings": to_builtins(found)}))
    else:
        for weakening in found:
            click.echo("".join(c if c.isprintable() else "?" for c in str(weakening)))
        count = counted(len(found), "finding")
        click.echo(f"Weakened since {base}: {count}." if found else f"Not weakened since {base}.")
    raise SystemExit(1 if found else 0)
