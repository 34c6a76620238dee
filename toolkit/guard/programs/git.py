"""What git does beyond the patterns in `rules.txt`: its effects on paths, and nested commands."""

from __future__ import annotations

import posixpath

from toolkit.guard.call import ProgramCall
from toolkit.guard.places import is_within
from toolkit.guard.rules import listed

_SHOWS_CONTENT = ("show", "diff", "blame", "cat-file", "grep")
_NAMES_ONLY = ("--stat", "--name-only", "--name-status", "--quiet", "-l", "-e", "--numstat")


def git(call: ProgramCall) -> str | None:
    if not call.operands:
        return None
    scope = call.scope.child()
    for folder in call.options_before(0).values("-C"):
        scope.change_directory(folder)
    verb = call.operands[0]
    inner = ProgramCall(["git", *call.from_operand(0)], scope, call.inspection)
    inner.line = call.line  # A denial quotes the command as it was typed.
    operands = inner.operands[1:]
    if verb == "rev-parse" and call.has("--show-toplevel"):
        workspace = call.inspection.places.workspace
        return workspace if is_within(scope.cwd, workspace) else scope.cwd
    if listed("git-changes-tree", verb) and operands[:1] not in (["list"], ["show"]):
        inner.write(".")
    _touch_paths(inner, verb, operands)
    _run_nested(inner, verb, operands)
    if verb == "checkout" and _names_paths(inner, operands):
        call.flag("destructive-git", "discards uncommitted changes")
    if verb == "config":
        _configure(inner, operands)
    return None


def _touch_paths(call: ProgramCall, verb: str, operands: list[str]) -> None:
    if (verb in _SHOWS_CONTENT and not call.has(*_NAMES_ONLY)) or call.has("-p", "--patch"):
        for operand in operands[1:] if verb == "grep" else operands:
            if not operand.startswith((":!", ":^", ":(")):
                call.read(operand.rpartition(":")[2], printed=True)
    elif verb == "mv" or (verb == "rm" and not call.has("--cached")):
        for path in operands:
            call.move(path)
            # Unforced, git removes only what it can bring back.
            if verb == "rm" and call.has("-r") and (path == "." or call.has("-f", "--force")):
                call.delete(path, recursive=True)
    elif verb == "clone":
        call.write((operands[1:] or ["."])[-1])
    elif verb == "init":
        call.write((operands or ["."])[-1])
    elif verb == "worktree" and operands[:1] == ["add"] and operands[1:]:
        call.write(operands[1])
    elif verb in ("archive", "format-patch"):
        for path in call.values("-o", "--output"):
            call.write(path)


def _run_nested(call: ProgramCall, verb: str, operands: list[str]) -> None:
    if verb == "submodule" and operands[:1] == ["foreach"]:
        call.run_script(" ".join(call.from_operand(2)))
    elif verb == "bisect" and operands[:1] == ["run"]:
        call.run(call.from_operand(2))
    elif verb == "rebase":
        # `-x` takes no value for other verbs, so its command is among the operands.
        for script in call.values("--exec") + (operands if call.has("-x") else []):
            call.run_script(script)


def _names_paths(call: ProgramCall, operands: list[str]) -> bool:
    """Whether the operands are paths.

    `git checkout X` takes a branch or a path, with nothing to mark which.
    """
    if call.has("--ours", "--theirs", "-p", "--patch") or "--" in call.arguments[:-1]:
        return True
    if call.has("-b", "-B", "--orphan", "-t", "--track"):
        return False
    if len(operands) != 1:
        return bool(operands)
    return listed("path-not-branch", operands[0]) or posixpath.isfile(call.path(operands[0]))


def _configure(call: ProgramCall, operands: list[str]) -> None:
    reads = call.has("--get", "--get-all", "--get-regexp", "--list", "-l")
    reads = reads or operands[:1] in (["get"], ["list"])
    if reads or (len(operands) < 2 and not call.has("--unset", "--unset-all", "--remove-section")):
        return
    if call.has("--global", "--system"):
        call.write(f"{call.scope.variables['HOME']}/.gitconfig")
    for path in call.values("--file"):
        call.write(path)
