"""Options that every command spells the same way."""

from pathlib import Path

import click

cwd_option = click.option(
    "--cwd",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    help="The project's folder.  [default: the current one]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
