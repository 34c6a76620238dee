"""Programs whose arguments say which files they read, write or delete."""

from __future__ import annotations

import posixpath

from toolkit.guard.call import ProgramCall
from toolkit.guard.expansion import UNKNOWN
from toolkit.guard.programs.secrets import prints_text
from toolkit.guard.rules import listed


def concatenate(call: ProgramCall) -> str | None:
    """Handle `cat`, and filters such as `sort`, whose output is their input to the rules."""
    for path in call.operands:
        call.read(path, printed=True)
    prints_text(call, call.stdin or "")
    if not call.operands:
        return call.stdin
    return "".join(
        (call.stdin or "") if path == "-" else call.content(path, UNKNOWN) for path in call.operands
    )


def tee(call: ProgramCall) -> str | None:
    inspection = call.inspection
    for path in call.operands:
        call.write(path)
        inspection.note_content(
            call.path(path), call.stdin or "", append=call.has("-a", "--append")
        )
    if inspection.pipeline_starts and set(call.operands) - {"/dev/null"}:
        inspection.expose_printed(inspection.pipeline_starts[-1])
    return call.stdin


def remove(call: ProgramCall) -> None:
    recursive = call.has("-r", "-R", "--recursive") or call.name not in ("rm", "unlink", "shred")
    names = [posixpath.basename(path.rstrip("/")) for path in call.operands]
    has_obj = "obj" in names  # Beside `obj`, `bin` is .NET's output; elsewhere it holds scripts.
    for path, name in zip(call.operands, names, strict=True):
        is_output = has_obj and name == "bin"
        call.delete(path, recursive=recursive and call.name != "rmdir" and not is_output)


def copy(call: ProgramCall) -> None:
    """Handle `cp`, `mv`, `install` and `ln`."""
    if call.name == "install" and call.has("-d"):
        for folder in call.operands:
            call.write(folder)
        return
    *sources, target = [*call.operands, *call.values("-t", "--target-directory")] or ["."]
    if not sources:
        sources, target = [target], "."
    _transfer(call, sources, target)


def _transfer(call: ProgramCall, sources: list[str], target: str) -> None:
    for source in sources:
        renames_secret = call.name == "mv" and listed("secret-name", posixpath.basename(target))
        if call.name != "ln" and not renames_secret:
            call.read(source)
        if call.name == "mv":
            call.move(source)
        name = posixpath.basename(source.rstrip("/"))
        is_folder = target.endswith(("/", ".", ".claude")) or call.has("-t")
        if is_folder:
            call.write(posixpath.join(target, ".claude/*" if name == ".claude" else name))
    call.write(target)


def synchronise(call: ProgramCall) -> None:
    """Handle `rsync` and `scp`."""
    if len(call.operands) < 2 or call.has("-n", "--list-only"):
        return
    *sources, target = call.operands
    if ":" in target.partition("/")[0]:
        call.flag("deploy", "copies files to a remote host")
        return
    _transfer(call, [source.rpartition(":")[2] for source in sources], target)
    if any(name.startswith("--delete") for name, _ in call.options):
        call.delete(target, recursive=True)


def change_mode(call: ProgramCall) -> None:
    mode_is_an_option = call.has("-x", "-w", "-r", "--reference") and call.name == "chmod"
    for path in call.operands if mode_is_an_option else call.operands[1:]:
        if path.rstrip("/").endswith(".claude"):
            call.move(path)  # Locking the folder takes the hooks away as surely.
        else:
            call.write(path)


def rewrite(call: ProgramCall) -> None:
    """Compressors and converters, which replace their operands."""
    if not call.has("-c", "--stdout", "-l", "--list", "-t", "--test"):
        for path in call.values("-o") or call.operands:
            call.write(path)


def fix(call: ProgramCall) -> None:
    """Formatters and linters that change files only when told to."""
    if call.has("--write", "--fix", "--in-place", "--autocorrect", "-w", "-a", "-A", "-i"):
        for path in call.operands:
            call.write(path)


def reformat(call: ProgramCall) -> None:
    """Formatters that change files unless told not to."""
    only_lints = call.name == "ruff" and call.operands[:1] != ["format"] and not call.has("--fix")
    if not only_lints and not call.has("--check", "--check-only", "--diff"):
        for path in call.operands[1:] if call.name == "ruff" else call.operands:
            call.write(path)


def disk_dump(call: ProgramCall) -> None:
    for operand in call.operands:
        key, _, path = operand.partition("=")
        if key == "if":
            call.read(path)
        elif key == "of":
            call.write(path)


def tar(call: ProgramCall) -> None:
    if call.arguments and not call.arguments[0].startswith("-"):  # As in `tar xzf FILE`.
        call.run([call.name, f"-{call.arguments[0]}", *call.arguments[1:]])
    elif call.has("--extract", "-x") and not call.has("-O"):
        call.write((call.values("-C", "--directory") or ["."])[-1])
    elif call.has("--create", "-c", "-r", "-u"):
        for archive in call.values("-f", "--file"):
            call.write(archive)
        for path in call.operands:
            call.read(posixpath.join(*call.values("-C", "--directory")[-1:], path))
