"""What the guard keeps while it follows one tool call: the shell's state, and what it found."""

from __future__ import annotations

from toolkit.guard.places import Places, absolute
from toolkit.shell.limits import HANDLED_CHARACTERS_MAX, Limit
from toolkit.shell.syntax import Node

# The kinds of secret that a command can print. A later command may hide some and not others.
VARIABLE, ENVIRONMENT, FILE = PRINTED_KINDS = ("variable", "environment", "file")


class GuardFinding:
    """Something that a call would do. With no category, only the policy's own lists can object.

    `access` is "read", "write" or "delete", of `path`. `printed` is the kind of a secret that has
    only reached stdout so far.
    """

    def __init__(
        self,
        category: str,
        what: str,
        command: str,
        *,
        path: str = "",
        access: str = "",
        printed: str = "",
    ) -> None:
        self.category, self.what, self.command = category, what, command
        self.path, self.access, self.printed = path, access, printed


class ShellState:
    """The state of one shell. `machine` is "local", "container" or "remote"."""

    def __init__(self, variables: dict[str, str], cwd: str, machine: str = "local") -> None:
        self.variables, self.cwd, self.machine = variables, cwd, machine
        self.functions: dict[str, Node] = {}
        self.pushed_folders: list[str] = []
        self.shadowed: dict[str, str | None] = {}  # What the running function's locals hide.
        self.wrappers = ""  # Their arguments may name a stage: `dotenv -e .env.production -- ...`.

    def child(self, variables: dict[str, str] | None = None, machine: str = "") -> ShellState:
        scope = ShellState(self.variables | (variables or {}), self.cwd, machine or self.machine)
        scope.functions = dict(self.functions)
        scope.pushed_folders = list(self.pushed_folders)
        scope.wrappers = self.wrappers
        return scope

    def change_directory(self, path: str) -> None:
        self.variables["OLDPWD"] = self.cwd
        self.cwd = self.variables["PWD"] = absolute(path, self.cwd)

    def assign(self, name: str, value: str | None, *, local: bool = False) -> None:
        """Set a variable.

        None makes the value unknown. HOME stays, since `~` leads there even when it is unset.
        """
        if local:
            self.shadowed.setdefault(name, self.variables.get(name))
        if value is not None:
            self.variables[name] = value
        elif name != "HOME":
            self.variables.pop(name, None)


class Inspection:
    """The findings of one tool call. The shell's walker adds the ways to run things."""

    def __init__(self, places: Places, *, owner_present: bool = False) -> None:
        self.places, self.owner_present = places, owner_present
        self.findings: list[GuardFinding] = []
        self.pipeline_starts: list[int] = []  # Where each open pipeline's findings start.
        self.traps: list[tuple[str, ShellState]] = []
        self.characters = Limit(HANDLED_CHARACTERS_MAX, "it would handle over {} characters")
        self._written: dict[str, list[str]] = {}

    def run(self, argv: list[str], scope: ShellState, stdin: str | None) -> str | None:
        raise NotImplementedError

    def run_script(self, text: str, scope: ShellState, stdin: str | None) -> str | None:
        raise NotImplementedError

    def note_content(self, path: str, text: str, *, append: bool) -> None:
        """Remember what the call writes, since it may go on to run the file."""
        if not append:
            self._written.pop(path, None)
        self._written.setdefault(path, []).append(text)

    def content(self, path: str, otherwise: str = "") -> str:
        """What the call itself wrote to a file."""
        text = "".join(self._written.get(path, [otherwise]))
        self.characters.add(len(text))
        return text

    def hide_printed(self, start: int, kinds: tuple[str, ...]) -> None:
        """Drop the findings, from that index on, whose secret goes no further."""
        self.findings[start:] = [
            each for each in self.findings[start:] if each.printed not in kinds
        ]

    def expose_printed(self, start: int) -> None:
        """Mark the secrets printed since `start` as exposed.

        These secrets have reached a file or stderr, so no later command can hide them.
        """
        for finding in self.findings[start:]:
            finding.printed = ""
