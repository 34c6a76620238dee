"""One command that would run: its options and operands, and the ways to record what it does."""

from __future__ import annotations

import posixpath

from toolkit.guard import rules
from toolkit.guard.expansion import MARK, shown
from toolkit.guard.inspection import FILE, GuardFinding, Inspection, ShellState
from toolkit.guard.places import Objection, absolute

_CLUSTER_LETTERS_MAX = 20
_VERSIONED = ("python", "pypy", "pip", "php", "ruby", "perl")
# What a denial says of each category, where a handler has nothing more exact to say.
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


class ProgramCall:
    """One program with its arguments, as the shell would start it.

    `stdin` is None when nothing is fed to the command, and holds placeholders where unknown.
    """

    def __init__(
        self, argv: list[str], scope: ShellState, inspection: Inspection, stdin: str | None = None
    ) -> None:
        self.argv, self.arguments = argv, argv[1:]
        self.scope, self.inspection, self.stdin = scope, inspection, stdin
        self.name = program_name(argv[0])
        self.program = rules.program(self.name)
        self.line = shown(" ".join([posixpath.basename(argv[0]), *self.arguments]))
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.positions: list[int] = []  # Of each operand, in `arguments`.
        self.doubtful: set[int] = set()  # Operands that may be the value of an unknown option.
        self._split_arguments()

    def _split_arguments(self) -> None:
        valued, switches = self.program.valued_options, self.program.switches
        after_option = only_operands = False
        arguments = enumerate(self.arguments)
        for position, argument in arguments:
            if only_operands or not argument.startswith("-") or argument == "-":
                if after_option:
                    self.doubtful.add(len(self.operands))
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
                    _, following = next(arguments, (0, ""))
                    self.options[-1] = name, following

    def has(self, *options: str) -> bool:
        """Whether any of them is given. `--name=value` asks for that value."""
        return any(name in options or f"{name}={value}" in options for name, value in self.options)

    def values(self, *options: str) -> list[str]:
        return [value for name, value in self.options if name in options]

    def from_operand(self, index: int) -> list[str]:
        """The arguments from that operand on, options included."""
        return self.arguments[self.positions[index] :] if index < len(self.positions) else []

    def options_before(self, index: int) -> ProgramCall:
        """This call cut short before an operand: a wrapper without the command that it wraps."""
        end = len(self.argv) - len(self.from_operand(index))
        return ProgramCall(self.argv[:end], self.scope, self.inspection, self.stdin)

    def path(self, path: str) -> str:
        return absolute(path, self.scope.cwd)

    def content(self, path: str, otherwise: str = "") -> str:
        """What an earlier part of the same call wrote to that file."""
        return self.inspection.content(self.path(path), otherwise)

    def flag(self, category: str, what: str = "", *, printed: str = "") -> None:
        finding = GuardFinding(category, shown(what) or _WHAT[category], self.line, printed=printed)
        self.inspection.findings.append(finding)

    def read(self, path: str, *, printed: bool = False) -> None:
        if _names_a_file(path):
            full = self.path(path)
            objection = self.inspection.places.reading(full)
            self._record("read", full, objection, FILE if printed else "")

    def write(self, path: str) -> None:
        if self._can_change(path):
            full = self.path(path)
            self._record_change("write", full, self.inspection.places.writing(full))

    def move(self, path: str) -> None:
        if self._can_change(path):
            full = self.path(path)
            self._record_change("delete", full, self.inspection.places.moving(full))

    def delete(self, path: str, *, recursive: bool) -> None:
        if self._can_change(path):
            full = self.path(path)
            if path.endswith("/") and MARK not in full and posixpath.islink(full):
                full += "/*"  # With the slash, `rm` empties the folder that the link leads to.
            objection = self.inspection.places.deleting(full, recursive=recursive)
            self._record_change("delete", full, objection)

    def _can_change(self, path: str) -> bool:
        """What changes inside a local container is not the guard's business."""
        return _names_a_file(path) and self.scope.machine != "container"

    def _record_change(self, access: str, path: str, objection: Objection | None) -> None:
        if self.scope.machine == "remote" and not rules.listed("device", path):
            objection = Objection("deploy", "changes, on a remote host,")
        self._record(access, path, objection)

    def _record(
        self, access: str, path: str, objection: Objection | None, printed: str = ""
    ) -> None:
        objection = objection or Objection("", f"would {access}")
        what = f"{objection.verb} {shown(path)}"
        self.inspection.findings.append(
            GuardFinding(
                objection.category, what, self.line, path=path, access=access, printed=printed
            )
        )

    def run(self, argv: list[str], machine: str = "") -> str | None:
        return self.inspection.run(argv, self.scope.child(machine=machine), self.stdin)

    def run_script(self, text: str, machine: str = "") -> str | None:
        return self.inspection.run_script(text, self.scope.child(machine=machine), self.stdin)


def _names_a_file(operand: str) -> bool:
    return operand not in ("", "-")


def _options_in(argument: str, valued: frozenset[str]) -> list[tuple[str, str]]:
    """The options in one argument.

    `-xf file`, `-auto-approve` and `--key=value`: one dash may start a name or a cluster.
    """
    name, _, value = argument.partition("=")
    if argument.startswith("--") or name in valued or len(name) == 2:
        return [(name, "=" if argument[2:] == "=" else value)]  # `cut -d=` means the sign itself.
    options = [(name, value)]
    for index, letter in enumerate(argument[1:_CLUSTER_LETTERS_MAX], start=2):
        if f"-{letter}" in valued or f"-{letter}=" in valued:
            return [*options, (f"-{letter}", argument[index:])]
        options.append((f"-{letter}", ""))
    return options


def program_name(word: str) -> str:
    """The name by which the rules know a program.

    `/usr/bin/python3.12` is `python`, and `@scope/tool@2` is `tool`.
    """
    name = posixpath.basename(word).partition("@")[0]
    if name.startswith(MARK):  # `$KUBECTL` is taken at its word.
        name = name.strip(MARK).lower()
    unversioned = name.rstrip("0123456789.")
    return unversioned if unversioned in _VERSIONED else name
