"""`find` and `fd`: globs for what they would match, and what they would do with each match."""

from __future__ import annotations

from itertools import takewhile

from toolkit.guard.call import ProgramCall

_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_EXECUTORS = ("-exec", "-execdir", "-ok", "-okdir")


def find(call: ProgramCall) -> str:
    arguments = [each for each in call.arguments if each not in ("-L", "-H", "-P", "-E")]
    roots = list(takewhile(lambda each: each[:1] not in "-(!", arguments))
    tests, commands = _split_commands(arguments[len(roots) :])
    found = _under(call, roots, _sought(tests))
    if "-delete" in tests:
        for path in found:
            call.delete(path, recursive=True)
    for command in commands:
        for path in found:
            call.run([word.replace("{}", path) for word in command])
    return "\n".join(found)


def _under(call: ProgramCall, roots: list[str], names: list[str]) -> list[str]:
    """Each name in each root, counted against the limit before the product is made."""
    call.inspection.characters.add(
        len(roots) * len("".join(names)) + len(names) * len("".join(roots))
    )
    return [f"{root}/{name}" for root in roots or ["."] for name in names]


def _split_commands(expression: list[str]) -> tuple[list[str], list[list[str]]]:
    """The words outside every `-exec`, and the command of each."""
    tests: list[str] = []
    commands: list[list[str]] = []
    current = tests
    for word in expression:
        if current is tests and word in _EXECUTORS:
            current = []
            commands.append(current)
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


def fd(call: ProgramCall) -> str:
    own_argv = list(takewhile(lambda each: each not in ("-x", "-X", "--exec"), call.argv))
    own = ProgramCall(own_argv, call.scope, call.inspection)
    pattern, *roots = own.operands or ["*"]
    names = [f"*.{each}" for each in own.values("-e", "--extension")] or [pattern.strip("^$")]
    found = _under(call, roots, [f"**/{name}" for name in names])
    if command := call.argv[len(own_argv) + 1 :]:
        call.run([*(word for word in command if word != "{}"), *found])
    return "\n".join(found)
