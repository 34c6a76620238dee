from typing import BinaryIO

import click

from adapters.agents.claude.stream import FactReader
from adapters.agents.messages import parse
from automata.commands.options import json_option
from events.log.codec import map_text
from projections import analysis
from projections.text.exports import pretty
from toolkit.errors import SetupError
from toolkit.secrets.redaction import redact


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option(
    "--cwd",
    default="",
    metavar="DIR",
    help="The workspace, for a stream that does not name its own.",
)
@json_option
def analyze(file: BinaryIO, cwd: str, as_json: bool) -> None:
    """Print the session analysis of Claude Code's stream-json output, as JSON.

    \b
    Example:
      claude -p "..." --output-format stream-json --verbose | automata analyze -
    """
    reader, found = FactReader("", cwd=cwd, scrub=redact), analysis.Analysis()
    has_text = has_message = False
    for line in file:
        message = parse(line)
        has_text = has_text or bool(line.strip())
        has_message = has_message or "type" in message
        for fact in reader.read(message):
            analysis.fold(found, fact)
        found.note_time(reader.time)
    if has_text and not has_message:
        raise SetupError(
            f"{file.name} is not stream-json: one JSON object a line, in UTF-8. "
            "`claude -p --output-format stream-json --verbose` writes that."
        )
    report = map_text(analysis.report(found), lambda text: text.encode(errors="replace").decode())
    click.echo(pretty(report), nl=False)
