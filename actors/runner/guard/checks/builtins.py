"""Commands that change the shell's state, run other commands, or print something predictable."""

from __future__ import annotations

import posixpath

from actors.runner.guard.call import Call
from actors.runner.guard.checks.secrets import prints_text
from actors.runner.guard.expansion import MARK, UNKNOWN, placeholder
from actors.runner.guard.lexer import unescape
from actors.runner.guard.shell import positional


def change_directory(call: Call) -> str:
    target = "-" if call.name == "popd" else (call.operands or [call.scope.variables["HOME"]])[0]
    previous = call.scope.variables.get("OLDPWD", UNKNOWN)
    call.scope.change_directory(previous if target == "-" else target)
    return ""


def declare(call: Call) -> str:
    for operand in call.operands:
        name, equals, value = operand.partition("=")
        if equals:
            call.scope.variables[name] = value
        elif call.has("-p"):
            prints_text(call, placeholder(name))
    if not call.operands and call.name != "local" and call.arguments in ([], ["-p"], ["-x"]):
        call.flag("secret-read", "prints the whole environment", printed="environment")
    return ""


def read(call: Call) -> str:
    for name in call.operands:
        call.scope.variables.pop(name, None)
    if len(call.operands) == 1 and call.stdin:
        call.scope.variables[call.operands[0]] = _any_line(call.stdin)
    return ""


def _any_line(text: str) -> str:
    return text.strip() if "\n" not in text.strip() else UNKNOWN


def echo(call: Call) -> str:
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
    pieces = template.split("%s", len(values))
    return "".join(a + b for a, b in zip(pieces, values, strict=False)) + " ".join(
        [*pieces[len(values) :], *values[len(pieces) :]]
    )


def predictable(call: Call) -> str | None:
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


def temporary(call: Call) -> str:
    template = call.operands[0] if call.operands else "tmp.XXXXXX"
    folders = [folder for folder in call.values("-p", "--tmpdir") if folder]
    if folders or not call.operands or call.has("-t", "--tmpdir"):
        template = posixpath.join(folders[0] if folders else "/tmp", template)
    call.write(template)
    return template


def evaluate(call: Call) -> str | None:
    return call.inspection.run_script(" ".join(call.arguments), call.scope, call.stdin)


def trap(call: Call) -> None:
    """The handler runs last, when the variables that it uses have their values."""
    if len(call.operands) > 1:
        call.inspection.deferred.append((call.operands[0], call.scope))


def source(call: Call) -> None:
    for path in call.operands[:1]:
        call.read(path)
        call.run([f"./{path}" if "/" not in path else path, *call.arguments[1:]])


def shell(call: Call) -> str | None:
    own, script = call.options_before(0), call.from_operand(0)
    if own.has("-n", "--help", "--version"):
        return None
    if own.has("-c") and script:
        scope = call.scope.child(positional(script[1:]))
        return call.inspection.run_script(script[0], scope, call.stdin)
    if script and script[0] != "-" and not own.has("-s"):
        return call.run([f"./{script[0]}" if "/" not in script[0] else script[0], *script[1:]])
    return call.inspection.run_script(call.stdin or "", call.scope.child(), None)


def command_option(call: Call) -> None:
    for script in call.values("-c", "--command", "--run", "--call"):
        call.run_script(script)


def joined_command(call: Call) -> str | None:
    return call.run_script(" ".join(call.from_operand(0)))


def each_command(call: Call) -> None:
    for script in call.operands:
        call.run_script(script)


def xargs(call: Call) -> str | None:
    own, command = call.options_before(0), call.from_operand(0) or ["echo"]
    items = (call.stdin or UNKNOWN).split()
    if ":::" in command:
        at = command.index(":::")
        command, items = command[:at], command[at + 1 :]
    holes = own.values("-I", "-J") or ["{}"] * any("{}" in word for word in command)
    if not holes:
        return call.inspection.run([*command, *items], call.scope.child(), None)
    for item in dict.fromkeys(items):
        filled = [word.replace(holes[0], item) for word in command]
        if len(filled) == 1:
            call.run_script(filled[0])
        else:
            call.inspection.run(filled, call.scope.child(), None)
    return None
