"""Preparing a project: a list of steps, each of which says what it would still change."""

import json
import os
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from automata.kit.changes import FileChange, MakeFolder, Symlink, Write, existing_bytes
from automata.kit.claude_settings import MCP_SERVERS, PROGRAM_LINK, SETTINGS, add_hooks, add_server
from automata.kit.json_files import edit_json, refusal

INTAKE = Path(".claude/commands/ceo-intake.md")
IGNORED = (".automata/state/", ".automata/run/")


def ignore_entries(workspace: Path) -> Iterator[FileChange]:
    path = workspace / ".gitignore"
    data = existing_bytes(path)
    if b"\0" in data:
        raise refusal(path, "git cannot read it; save it as UTF-8")
    lines = data.decode("utf-8-sig", "replace").splitlines()
    present = {line.rstrip().strip("/") for line in lines}
    if missing := [entry for entry in IGNORED if entry.strip("/") not in present]:
        newline = "\r\n" if b"\r\n" in data else "\n"
        gap = newline if lines and not data.endswith(b"\n") else ""
        addition = gap + "".join(entry + newline for entry in missing)
        yield Write(path, data + addition.encode(), f"ignore {' and '.join(missing)}")


def program_link(workspace: Path) -> Iterator[FileChange]:
    path, program = workspace / PROGRAM_LINK, _this_program()
    if program and os.path.realpath(path) != os.path.realpath(program):
        yield Symlink(path, program.resolve(), "lets the hooks find Automata whatever the PATH")


def hooks(workspace: Path) -> Iterator[FileChange]:
    return edit_json(workspace / SETTINGS, add_hooks, "the tool guard and the report check")


def mcp_server(workspace: Path) -> Iterator[FileChange]:
    return edit_json(workspace / MCP_SERVERS, add_server, "the MCP server")


def intake_command(workspace: Path) -> Iterator[FileChange]:
    if not os.path.lexists(workspace / INTAKE):
        text = Path(__file__).with_name(INTAKE.name).read_bytes()
        yield Write(workspace / INTAKE, text, "/ceo-intake queues a request as a mission")


def folders(workspace: Path) -> Iterator[FileChange]:
    for name in ("docs", "tests"):
        if not os.path.lexists(workspace / name):
            yield MakeFolder(workspace / name)


# The link comes before the hooks, which a running Claude Code starts to call at once.
STEPS: tuple[Callable[[Path], Iterator[FileChange]], ...] = (
    ignore_entries,
    program_link,
    hooks,
    mcp_server,
    intake_command,
    folders,
)


def plan_setup(workspace: Path) -> list[FileChange]:
    """The changes that `setup` would make.

    Every step is planned before any is applied, so a refusal leaves the project as it was.
    """
    return [change for step in STEPS for change in step(workspace)]


def files_that_disable_hooks(workspace: Path) -> Iterator[Path]:
    for path in (workspace / SETTINGS, workspace / SETTINGS.with_suffix(".local.json")):
        with suppress(OSError, ValueError, RecursionError):
            match json.loads(path.read_bytes()):
                case {"disableAllHooks": True}:
                    yield path


def _this_program() -> Path | None:
    """The script that was run; under `python -m automata`, the one installed with that Python."""
    scripts = (Path(sys.argv[0]), Path(sysconfig.get_path("scripts"), "automata"))
    return next((path for path in scripts if path.name == "automata" and path.is_file()), None)
