"""`automata report`"""

import json
import os
import sys
from pathlib import Path

import click

from automata.commands.options import cwd_option, json_option
from toolkit.subagent_reports.contract import violations
from toolkit.subagent_reports.documents import DocumentError, read_stream, read_text
from toolkit.subagent_reports.sources import Sources


@click.group()
def report() -> None:
    """Work with subagents' reports.

    \b
    Example:
      automata report check report.yaml
    """


@report.command()
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
@cwd_option
@json_option
def check(file: str, cwd: Path, as_json: bool) -> None:
    """Hold a YAML report to the contract: exit 0, or 2 with every violation on stderr.

    FILE is looked for in the project's folder, then in the current one; - is standard input.

    \b
    Example:
      automata report check docs/review.yaml
    """
    path = cwd / file if os.path.lexists(cwd / file) else Path(file)
    try:
        text = read_stream(sys.stdin.buffer) if file == "-" else read_text(path)
        found = violations(text, Sources(cwd))
    except DocumentError as error:
        found = [str(error)]
    for violation in found:
        click.echo(f"{file}: {violation}", err=True)
    if as_json:
        click.echo(json.dumps({"valid": not found, "violations": found}))
    elif not found:
        click.echo(f"{file}: valid")
    sys.exit(2 if found else 0)
