"""Commands that change the shell's state, run other commands, or print something predictable."""

from __future__ import annotations

import posixpath

from toolkit.guard.call import ProgramCall
from toolkit.guard.expansion import MARK, UNKNOWN, items_of, placeholder, positional
from toolkit.guard.programs.secrets import prints_environment, prints_text
from toolkit.shell.lexer import unescape


def change_directory(call: ProgramCall) -> str:
    """Handle `cd`, `pushd` and `popd`."""
    scope = call.scope
    target = call.operands[0] if call.operands else scope.variables["HOME"]
    if call.name == "popd":
        target = scope.pushed_folders.pop() if scope.pushed_folders else UNKNOWN
    elif target == "-":
        target = scope.variables.get("OLDPWD", UNKNOWN)
    if call.name == "pushd":
        scope.pushed_folders.append(scope.cwd)
    scope.change_directory(target)
    return ""


def declare(call: ProgramCall) -> str:
    for operand in call.operands:
        name, equals, value = operand.partition("=")
        if equals:
            call.scope.assign(name, value, local=call.name == "local")
        elif call.has("-p"):
            prints_text(call, placeholder(name))
        elif call.name == "local":
            call.scope.assign(name, None, local=True)
    if call.name != "local" and call.arguments in ([], ["-p"], ["-x"]):
        prints_environment(call)
    return ""


def unset(call: ProgramCall) -> str:
    for name in call.operands:
        call.scope.assign(name, None)
    return ""


def set_arguments(call: ProgramCall) -> None:
    if call.arguments[:1] == ["--"]:
        _set_positional(call, call.arguments[1:])


def _set_positional(call: ProgramCall, arguments: list[str]) -> None:
    for name, value in positional([call.scope.variables.get("0", "sh"), *arguments]).items():
        call.scope.assign(name, value, local=True)


def shift(call: ProgramCall) -> str:
    """Handle `shift`, as in `retry() { tries=$1; shift; "$@"; }`."""
    variables, count = call.scope.variables, "".join(call.operands) or "1"
    if "@" in variables and count in tuple("123456789"):
        _set_positional(call, items_of(variables["@"])[int(count) :])
    return ""


def read(call: ProgramCall) -> str:
    unset(call)
    if len(call.operands) == 1 and call.stdin:
        text = call.stdin.strip()
        call.scope.assign(call.operands[0], UNKNOWN if "\n" in text else text)
    return ""


def echo(call: ProgramCall) -> str:
    arguments = call.arguments
    while arguments and arguments[0] in ("-n", "-e", "-E", "-ne", "-en", "--"):
        arguments = arguments[1:]
    text = " ".join(arguments)
    if call.name == "printf" and len(arguments) > 1:
        template, *values = arguments
        text = "\n".join(values) if template.startswith("%") else _filled(template, values)
    prints_text(call, text)
    return f"{unescape(text)}\n"


def _filled(template: str, values: list[str]) -> str:
    """What `printf` prints. Each `%s` takes a value, and the values that are left over follow."""
    start, *after_each = template.split("%s", len(values))
    filled = [value + text for value, text in zip(values, after_each, strict=False)]
    return " ".join([start + "".join(filled), *values[len(filled) :]])


def predictable(call: ProgramCall) -> str | None:
    """What these print often goes into a path, as in `rm -rf "$(pwd)/build"`."""
    first = call.operands[0] if call.operands else ""
    match call.name:
        case "pwd":
            return call.scope.cwd
        case "dirname":
            return None if MARK in first else posixpath.dirname(first) or "."
        case "basename":
            return posixpath.basename(first)
        case "realpath" | "readlink":
            return call.path(first)
        case "which" | "command":
            return first
        case "ls":
            named = call.has("-d") or all("*" in operand for operand in call.operands)
            return "\n".join(call.operands) if first and named else None
    return "0"  # A date, a number or a name: a plain word.


def temporary(call: ProgramCall) -> str:
    template = call.operands[0] if call.operands else "tmp.XXXXXX"
    folders = [folder for folder in call.values("-p", "--tmpdir") if folder]
    if folders or not call.operands or call.has("-t", "--tmpdir"):
        template = posixpath.join(folders[0] if folders else "/tmp", template)
    call.write(template)
    return template


def evaluate(call: ProgramCall) -> str | None:
    return call.inspection.run_script(" ".join(call.arguments), call.scope, call.stdin)


def trap(call: ProgramCall) -> None:
    """The handler runs last, when the variables that it uses have their values."""
    if len(call.operands) > 1:
        call.inspection.traps.append((call.operands[0], call.scope))


def source(call: ProgramCall) -> None:
    for path in call.operands[:1]:
        call.read(path)
        _run_file(call, [path, *call.arguments[1:]])


def _run_file(call: ProgramCall, argv: list[str]) -> str | None:
    """Run a script file. A script's name is a path, even with no slash in it."""
    path, *arguments = argv
    return call.run([path if "/" in path else f"./{path}", *arguments])


def shell(call: ProgramCall) -> str | None:
    own, script = call.options_before(0), call.from_operand(0)
    if own.has("-n", "--help", "--version"):
        return None
    if own.has("-c") and script:
        scope = call.scope.child(positional(script[1:]))
        return call.inspection.run_script(script[0], scope, call.stdin)
    if script and script[0] != "-" and not own.has("-s"):
        return _run_file(call, script)
    return call.inspection.run_script(call.stdin or "", call.scope.child(), None)


def command_option(call: ProgramCall) -> None:
    for script in call.values("-c", "--command", "--run", "--call"):
        call.run_script(script)


def joined_command(call: ProgramCall) -> str | None:
    return call.run_script(" ".join(call.from_operand(0)))


def each_command(call: ProgramCall) -> None:
    for script in call.operands:
        call.run_script(script)


def xargs(call: ProgramCall) -> str | None:
    own, command = call.options_before(0), call.from_operand(0) or ["echo"]
    items = (call.stdin or UNKNOWN).split()
    if ":::" in command:  # `parallel` takes its items after this.
        at = command.index(":::")
        command, items = command[:at], command[at + 1 :]
    hole = (own.values("-I", "-J") or ["{}"])[0]
    if not own.has("-I", "-J") and not any(hole in word for word in command):
        return call.inspection.run([*command, *items], call.scope.child(), None)
    for item in dict.fromkeys(items):
        filled = [word.replace(hole, item) for word in command]
        if len(filled) == 1:
            call.run_script(filled[0])
        else:
            call.inspection.run(filled, call.scope.child(), None)
    return None
