from collections import deque
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from automata.commands.log_source import used_workspace
from automata.commands.options import cwd_option, json_option
from automata.export.importing import Imported, import_file
from automata.export.overwriting import require_nothing_lost
from automata.export.reading import read_entries
from automata.export.writing import export_lines, write_file
from automata.operations.recover import after_import, recovering
from automata.reporting import print_json, print_lines, print_text
from automata.workspace import Workspace
from events.log.errors import LogLostError
from projections.text.plurals import counted
from toolkit.errors import SetupError


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--no-files", is_flag=True, help="Leave out transcripts, outputs and checkpoints.")
@click.option("--force", is_flag=True, help="Replace FILE, whatever it holds.")
@cwd_option
@json_option
def export(cwd: Path, file: Path, no_files: bool, force: bool, as_json: bool) -> None:
    """Write the log, one event a line, with its transcripts, outputs and checkpoints.

    FILE may be - for standard output. Checkpoints hold the project's files as they were.
    FILE is replaced only if it is empty, or an earlier export that holds no more than this one.

    \b
    Example:
      automata export ../backup.jsonl
    """
    with used_workspace(cwd).open() as opened:
        state = opened.site.view().sync()
        lines = export_lines(opened.site, state, files=not no_files)
        if str(file) == "-":
            print_lines(lines)
            return
        if force:
            write_file(file, lines)
        else:
            write_file(file, lines, partial(require_nothing_lost, opened.site))
    if as_json:
        print_json({"events": state.seq, "bytes": file.stat().st_size})
    else:
        click.echo(f"Exported {counted(state.seq, 'event')}.", err=True)


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@cwd_option
@json_option
def import_(cwd: Path, file: Path, as_json: bool) -> None:
    """Read an export, or the output of `log --json`, into this workspace: all of it or none.

    The workspace must be new, or hold the beginning of the same history.

    \b
    Example:
      automata import ../backup.jsonl
    """
    if not file.is_file():
        raise SetupError(f"{file} is read twice, so it cannot be a pipe. Save it to a file first.")
    result = _import_into(Workspace.at(cwd), file)
    if as_json:
        print_json(result)
        return
    files = counted(result.files, "stored file")
    checkpoints = counted(result.checkpoints, "checkpoint")
    done = "The log has these events already"
    if result.added:
        done = f"Imported {counted(result.added, 'event')}"
    print_text("\n".join([f"{done}, with {files} and {checkpoints}.", *result.notes]))


def _import_into(workspace: Workspace, file: Path) -> Imported:
    with suppress(LogLostError), workspace.open() as opened:
        result = import_file(opened, file)
        result.notes += after_import(opened)
        return result
    deque(read_entries(file), maxlen=0)  # A bad file is refused before anything is salvaged.
    notes: list[str] = []
    with recovering(workspace, notes) as opened:
        result = import_file(opened, file)
    result.notes += notes
    return result
