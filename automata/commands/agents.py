"""`automata agents`"""

import json
from pathlib import Path

import click

from automata.commands.options import cwd_option, json_option
from automata.kit.changes import Remove, Write, apply
from automata.kit.families import DEFAULT_FAMILIES, families_file, load_families
from automata.kit.generation import plan_generation
from toolkit.subagent_reports.definitions import AGENTS_FOLDER


@click.group()
def agents() -> None:
    """Generate Claude Code subagents from capability families.

    \b
    Example:
      automata agents generate
    """


@agents.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=AGENTS_FOLDER,
    show_default=True,
    help="The folder to write to, from the project's folder.",
)
@click.option(
    "--families",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The families file.  [default: the project's capability-families.yaml, else Automata's]",
)
@cwd_option
@json_option
def generate(out: Path, families: Path | None, cwd: Path, as_json: bool) -> None:
    """Write one subagent for each family.

    A file that a person wrote or edited is kept. A generated file that nobody edited is updated,
    or removed when its family is gone.

    \b
    Example:
      automata agents generate --out .claude/agents
    """
    source = cwd / families if families else families_file(cwd)
    plan = plan_generation(load_families(source), cwd / out)
    for change in plan.changes:
        apply(change)
    outcome = {
        "written": [str(change.path) for change in plan.changes if isinstance(change, Write)],
        "unchanged": list(map(str, plan.unchanged)),
        "kept": list(map(str, plan.kept)),
        "removed": [str(change.path) for change in plan.changes if isinstance(change, Remove)],
    }
    if as_json:
        click.echo(json.dumps(outcome))
        return
    for path in outcome["kept"]:
        click.echo(f"kept {path}: a person wrote or edited it (delete it to generate it afresh)")
    for path in outcome["removed"]:
        click.echo(f"removed {path}: its family is gone")
    counts = ", ".join(f"{len(paths)} {state}" for state, paths in outcome.items() if paths)
    origin = "the default families" if source == DEFAULT_FAMILIES else source
    click.echo(f"Subagents in {out}, from {origin}: {counts}.")


@agents.command()
def defaults() -> None:
    """Print the default families, as a start for the project's own.

    \b
    Example:
      automata agents defaults > capability-families.yaml
    """
    click.echo(DEFAULT_FAMILIES.read_bytes(), nl=False)
