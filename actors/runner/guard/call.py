"""One command that would run, and the record of what a tool call would do."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from actors.runner.guard import rules
from actors.runner.guard.expansion import MARK, shown
from actors.runner.guard.places import Objection, Places, absolute
from actors.runner.guard.syntax import Node

_WHAT = {
    "secret-read": "prints a secret",
    "git-push": "pushes to a remote",
    "github-write": "changes something on GitHub",
    "deploy": "changes a cluster, a cloud account or a remote host",
    "publish": "changes a registry",
    "db-write": "writes to a database server that is not on localhost",
    "slack": "sends to Slack",
    "destructive-fs": "destroys data",
    "destructive-git": "discards work or history",
    "outside-workspace": "writes outside the workspace",
    "self-protection": "does what only Automata's owner may do",
}


class Finding:
    """Something that a call would do. With no category, only the policy's own lists can object.

    `printed` marks a secret that only reaches stdout, where a later command may still hide it.
    """

    def __init__(
        self, category: str, what: str, command: str, path: str = "", access: str = ""
    ) -> None:
        self.category, self.what, self.command = category, what, command
        self.path, self.access = path, access
        self.printed = ""


class Scope:
    """The state of one shell. `machine` is "local", "container" or "remote"."""

    def __init__(self, variables: dict[str, str], cwd: str, machine: str = "local") -> None:
        self.variables, self.cwd, self.machine = variables, cwd, machine
        self.functions: dict[str, Node] = {}
        self.wrappers = ""  # Their arguments may name a stage: `dotenv -e .env.production -- ...`.

    def child(self, variables: dict[str, str] | None = None, machine: str = "") -> Scope:
        scope = Scope(self.variables | (variables or {}), self.cwd, machine or self.machine)
        scope.functions = dict(self.functions)
        scope.wrappers = self.wrappers
        return scope

    def change_directory(self, path: str) -> None:
        self.variables["OLDPWD"] = self.cwd
        self.cwd = self.variables["PWD"] = absolute(path, self.cwd)


class Inspection:
    """The findings of one tool call. The shell walker adds the ways to run things."""

    def __init__(self, places: Places) -> None:
        self.places = places
        self.owner_present = False
        self.findings: list[Finding] = []
        self.files_written: dict[str, str] = {}
        self.deferred: list[tuple[str, Scope]] = []

    def run(self, argv: list[str], scope: Scope, stdin: str | None) -> str | None:
        raise NotImplementedError

    def run_script(self, text: str, scope: Scope, stdin: str | None) -> str | None:
        raise NotImplementedError


class Call:
    """`stdin` is None when nothing is fed to the command, and holds placeholders where unknown."""

    def __init__(
        self, argv: list[str], scope: Scope, inspection: Inspection, stdin: str | None = None
    ) -> None:
        self.argv, self.arguments = argv, argv[1:]
        self.scope, self.inspection, self.stdin = scope, inspection, stdin
        self.name = program_name(argv[0])
        self.program = rules.program(self.name)
        self.line = shown(" ".join([posixpath.basename(argv[0]), *self.arguments]))
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.positions: list[int] = []  # Of each operand, in `arguments`.
        self.doubtful: frozenset[int] = frozenset()
        self._split_arguments()

    def _split_arguments(self) -> None:
        valued, switches, doubtful = self.program.valued_options, self.program.switches, set()
        after_option = only_operands = False
        arguments = enumerate(self.arguments)
        for position, argument in arguments:
            if only_operands or not argument.startswith("-") or argument == "-":
                if after_option:
                    doubtful.add(len(self.operands))
                self.operands.append(argument)
                self.positions.append(position)
                after_option = False
            elif argument == "--":
                only_operands, after_option = True, False
            else:
                self.options += _options_in(argument, valued)
                name, value = self.options[-1]
                after_option = not ("=" in argument or name in valued or name in switches)
                if name in valued and not value and "=" not in argument:
                    self.options[-1] = name, next(arguments, (0, ""))[1]
        self.doubtful = frozenset(doubtful)

    def has(self, *options: str) -> bool:
        return any(name in options or f"{name}={value}" in options for name, value in self.options)

    def values(self, *options: str) -> list[str]:
        return [value for name, value in self.options if name in options]

    def from_operand(self, index: int) -> list[str]:
        """The arguments from that operand on, options included."""
        return self.arguments[self.positions[index] :] if index < len(self.positions) else []

    def options_before(self, index: int) -> Call:
        """This call cut short before an operand: a wrapper without the command that it wraps."""
        end = len(self.argv) - len(self.from_operand(index))
        return Call(self.argv[:end], self.scope, self.inspection, self.stdin)

    def path(self, path: str) -> str:
        return absolute(path, self.scope.cwd)

    def flag(self, category: str, what: str = "", *, printed: str = "") -> None:
        finding = Finding(category, shown(what) or _WHAT[category], self.line)
        finding.printed = printed
        self.inspection.findings.append(finding)

    def read(self, path: str, *, printed: bool = False) -> None:
        self._touch("read", path, self.inspection.places.reading, "file" * printed)

    def write(self, path: str) -> None:
        self._touch("write", path, self.inspection.places.writing)

    def move(self, path: str) -> None:
        self._touch("delete", path, self.inspection.places.moving)

    def delete(self, path: str, *, recursive: bool) -> None:
        places = self.inspection.places
        followed = f"{path}*" if path.endswith("/") and self._is_link(path) else path
        self._touch("delete", followed, lambda full: places.deleting(full, recursive=recursive))

    def _is_link(self, path: str) -> bool:
        return MARK not in self.path(path) and posixpath.islink(self.path(path))

    def _touch(
        self, access: str, path: str, judge: Callable[[str], Objection | None], printed: str = ""
    ) -> None:
        if path in ("", "-") or (access != "read" and self.scope.machine == "container"):
            return
        full = self.path(path)
        objection = judge(full)
        if access != "read" and self.scope.machine == "remote" and not rules.listed("device", full):
            objection = "deploy", "changes, on a remote host,"
        category, verb = objection or ("", f"would {access}")
        finding = Finding(category, f"{verb} {shown(full)}", self.line, full, access)
        finding.printed = printed
        self.inspection.findings.append(finding)

    def run(self, argv: list[str], machine: str = "") -> str | None:
        return self.inspection.run(argv, self.scope.child(machine=machine), self.stdin)

    def run_script(self, text: str, machine: str = "") -> str | None:
        return self.inspection.run_script(text, self.scope.child(machine=machine), self.stdin)


def _options_in(argument: str, valued: frozenset[str]) -> list[tuple[str, str]]:
    """`-xf file`, `-auto-approve` and `--key=value`: one dash may start a name or a cluster."""
    name, _, value = argument.partition("=")
    if argument.startswith("--") or name in valued or len(name) == 2:
        return [(name, "=" if argument[2:] == "=" else value)]  # `cut -d=` means the sign itself.
    options = [(name, value)]
    for index, letter in enumerate(argument[1:20], start=2):
        if f"-{letter}" in valued or f"-{letter}=" in valued:
            return [*options, (f"-{letter}", argument[index:])]
        options.append((f"-{letter}", ""))
    return options


def program_name(word: str) -> str:
    """`/usr/bin/python3.12` is `python`, and `@scope/tool@2` is `tool`."""
    name = posixpath.basename(word).partition("@")[0]
    if name.startswith(MARK):  # `$KUBECTL` is taken at its word.
        name = name.strip(MARK).lower()
    unversioned = name.rstrip("0123456789.")
    return unversioned if unversioned in ("python", "pypy", "pip", "php", "ruby", "perl") else name
