"""Programs whose arguments say which files they read, write or delete."""

from __future__ import annotations

import posixpath

from actors.runner.guard.call import Call
from actors.runner.guard.checks.secrets import prints_text, shows_no_values
from actors.runner.guard.expansion import UNKNOWN
from actors.runner.guard.rules import listed

_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_EXECUTORS = ("-exec", "-execdir", "-ok", "-okdir")


def concatenate(call: Call) -> str | None:
    """Also for filters such as `sort`, whose output is their input as far as the rules care."""
    for path in call.operands:
        call.read(path, printed=True)
    prints_text(call, call.stdin or "")
    known = call.inspection.files_written
    contents = [
        call.stdin or "" if path == "-" else known.get(call.path(path), UNKNOWN)
        for path in call.operands
    ]
    return "".join(contents) if contents else call.stdin


def tee(call: Call) -> str | None:
    for path in call.operands:
        call.write(path)
        call.inspection.files_written[call.path(path)] = call.stdin or ""
    return call.stdin


def search(call: Call) -> str | None:
    """`grep`, `sed`, `awk` or `jq`: a pattern or program comes first, unless an option gave it."""
    operands = [operand for operand in call.operands if operand]  # BSD sed takes `-i ''`.
    if call.name in ("jq", "yq"):
        skipped = len(call.values("--arg", "--argjson")) + (operands[:1] in (["e"], ["eval"]))
        paths = operands[skipped + 1 :]
    else:
        given = call.has("-e", "--regexp", "--expression", "-f", "--file")
        paths = operands if given or ("grep" in call.name and "" in call.operands) else operands[1:]
    editing = call.has("-i", "--in-place", "--inplace") and call.name in ("sed", "gsed", "yq")
    if editing or "inplace" in call.values("-i") or call.name == "sd":
        for path in paths[call.name == "sd" :]:
            call.write(path)
    elif not shows_no_values(call):
        for path in paths + call.values("--include", "-g", "--glob"):
            if not path.startswith("!"):
                call.read(path, printed=True)
    return _lines_found(call, operands) if "grep" in call.name and not paths else None


def _lines_found(call: Call, patterns: list[str]) -> str | None:
    """In `ls -a | grep .env | xargs cat`, the pattern tells what the unknown lines are."""
    sought = "".join(patterns).replace("\\", "").strip("^$")
    picks_secrets = listed("secret-name", sought) and not call.has("-v")
    return sought if picks_secrets and call.stdin == UNKNOWN else call.stdin


def remove(call: Call) -> None:
    recursive = call.has("-r", "-R", "--recursive") or call.name not in ("rm", "unlink", "shred")
    names = [posixpath.basename(path.rstrip("/")) for path in call.operands]
    has_obj = "obj" in names  # Beside `obj`, `bin` is .NET's output; elsewhere it holds scripts.
    for path, name in zip(call.operands, names, strict=True):
        is_output = has_obj and name == "bin"
        call.delete(path, recursive=recursive and call.name != "rmdir" and not is_output)


def copy(call: Call) -> None:
    """`cp`, `mv`, `install` and `ln`."""
    if call.name == "install" and call.has("-d"):
        for folder in call.operands:
            call.write(folder)
        return
    *sources, target = [*call.operands, *call.values("-t", "--target-directory")] or ["."]
    if not sources:
        sources, target = [target], "."
    _transfer(call, sources, target)


def _transfer(call: Call, sources: list[str], target: str) -> None:
    for source in sources:
        renames_secret = call.name == "mv" and listed("secret-name", posixpath.basename(target))
        if call.name != "ln" and not renames_secret:
            call.read(source)
        if call.name == "mv":
            call.move(source)
        name = posixpath.basename(source.rstrip("/"))
        if target.endswith(("/", ".", ".claude")) or call.has("-t"):
            call.write(posixpath.join(target, ".claude/*" if name == ".claude" else name))
    call.write(target)


def synchronise(call: Call) -> None:
    """`rsync` and `scp`."""
    if len(call.operands) < 2 or call.has("-n", "--list-only"):
        return
    *sources, target = call.operands
    if ":" in target.partition("/")[0]:
        call.flag("deploy", "copies files to a remote host")
        return
    _transfer(call, [source.rpartition(":")[2] for source in sources], target)
    if any(name.startswith("--delete") for name, _ in call.options):
        call.delete(target, recursive=True)


def change_mode(call: Call) -> None:
    mode_is_an_option = call.has("-x", "-w", "-r", "--reference") and call.name == "chmod"
    for path in call.operands if mode_is_an_option else call.operands[1:]:
        call.move(path) if path.rstrip("/").endswith(".claude") else call.write(path)


def rewrite(call: Call) -> None:
    """Compressors and converters, which replace their operands."""
    if not call.has("-c", "--stdout", "-l", "--list", "-t", "--test"):
        for path in call.values("-o") or call.operands:
            call.write(path)


def fix(call: Call) -> None:
    """Formatters and linters that change files only when told to."""
    if call.has("--write", "--fix", "--in-place", "--autocorrect", "-w", "-a", "-A", "-i"):
        for path in call.operands:
            call.write(path)


def reformat(call: Call) -> None:
    """Formatters that change files unless told not to."""
    only_lints = call.name == "ruff" and call.operands[:1] != ["format"] and not call.has("--fix")
    if not only_lints and not call.has("--check", "--check-only", "--diff"):
        for path in call.operands[call.name == "ruff" :]:
            call.write(path)


def disk_dump(call: Call) -> None:
    for operand in call.operands:
        key, _, path = operand.partition("=")
        if key == "if":
            call.read(path)
        elif key == "of":
            call.write(path)


def tar(call: Call) -> None:
    if call.arguments and not call.arguments[0].startswith("-"):  # As in `tar xzf FILE`.
        call.run([call.name, f"-{call.arguments[0]}", *call.arguments[1:]])
    elif call.has("--extract", "-x") and not call.has("-O"):
        call.write((call.values("-C", "--directory") or ["."])[-1])
    elif call.has("--create", "-c", "-r", "-u"):
        for archive in call.values("-f", "--file"):
            call.write(archive)
        for path in call.operands:
            call.read(posixpath.join(*call.values("-C", "--directory")[-1:], path))


def find(call: Call) -> str:
    arguments = [each for each in call.arguments if each not in ("-L", "-H", "-P", "-E")]
    end = next((at for at, each in enumerate(arguments) if each[:1] in "-(!"), len(arguments))
    roots, expression = arguments[:end] or ["."], arguments[end:]
    tests, commands = _split_commands(expression)
    found = [f"{root}/{name}" for root in roots for name in _sought(tests)]
    if "-delete" in tests:
        for path in found:
            call.delete(path, recursive=True)
    for command in commands:
        for path in found:
            call.run([word.replace("{}", path) for word in command])
    return "\n".join(found)


def _split_commands(expression: list[str]) -> tuple[list[str], list[list[str]]]:
    tests: list[str] = []
    commands: list[list[str]] = []
    current = tests
    for word in expression:
        if current is tests and word in _EXECUTORS:
            commands.append(current := [])
        elif current is not tests and word in (";", "+"):
            current = tests
        else:
            current.append(word)
    return tests, commands


def _sought(tests: list[str]) -> list[str]:
    """Globs for what `find` would match. A name that is negated or pruned is not sought."""
    names = []
    for at, test in enumerate(tests[:-1]):
        negated = at > 0 and tests[at - 1] in ("!", "-not")
        if test in _NAME_TESTS and not negated:
            names.append(tests[at + 1].removeprefix("./"))
        elif test == "-prune" and tests[at + 1] in ("-o", "-or"):
            names.clear()
    if not names and "-empty" in tests:
        return ["**/empty.tmp"]  # Nothing is lost with an empty file or folder.
    return [f"**/{name}" for name in names] or ["**"]


def fd(call: Call) -> str:
    at = next((i for i, a in enumerate(call.argv) if a in ("-x", "-X", "--exec")), len(call.argv))
    own = Call(call.argv[:at], call.scope, call.inspection)
    pattern, *roots = own.operands or ["*"]
    names = [f"*.{each}" for each in own.values("-e", "--extension")] or [pattern.strip("^$")]
    found = [f"{root}/**/{name}" for root in roots or ["."] for name in names]
    if command := call.argv[at + 1 :]:
        call.run([*(word for word in command if word != "{}"), *found])
    return "\n".join(found)
