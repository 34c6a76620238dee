"""Rewriting commands and variables, so that what led to the owner's checkout leads to another."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from toolkit.files import write_export

PRIVATE_FOLDER = ".automata-env"  # A checkout's stand-ins for folders outside the owner's.
NOTE = "run/relocation.json"
PATH_CHARS_MAX = 1024

# They would point git at the owner's repository from any folder.
_GIT_LOCATIONS = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE"),
)
# These configure the agent or the machine, wherever their files lie.
_NOT_THE_PROJECTS = re.compile(
    r"(?:AUTOMATA|ANTHROPIC|CODEX|XDG|GIT|SSH)_.*|CLAUDE_(?!PROJECT_DIR).*|HOME|TMPDIR|SHELL|_"
    r"|(?:AWS|GOOGLE)_.*(?:CREDENTIALS|CONFIG_FILE).*|.*(?:CERT|CA_BUNDLE|CAFILE).*"
)
_PATH_START = re.compile(r"""(?:(?<![\w.~/})-])|(?<=-[A-Z])|(?<=://)|(?<=:///))(?=/[^/])""")
_HOME_START = re.compile(r"""(?<![\w./-])(?:~|\$HOME|\$\{HOME\})(?=/)""")
_PATH_END = re.compile(r"""[/\s:;,'"`|&<>()?#\[]|$""")
_QUOTING = re.compile(r"""\\.|'[^']*+'|"(?:[^"\\]|\\.)*+"|(?P<open>['"])""", re.DOTALL)

# What stands before a source of `cp`, `rsync`, `cat` or `ln`, in the same simple command.
_FETCHING = re.compile(r"""(?:^|[;&|(\n]|\bthen)\s*(cp|rsync|cat|ln)\s[^;&|()>\n]*\Z""")
_OPERAND = re.compile(r"""(?:\\.|[^\s;&|()<>])*(?P<more>[ \t]+(?!\d?>)[^\s;&|()<>#])?""")

Relocate = Callable[[str, Mapping[str, str]], tuple[str, dict[str, str]]]


class Relocation(Struct, frozen=True):
    """How one checkout's environment differs from the owner's."""

    moves: dict[str, str] = {}  # The owner's real paths, each with what stands in for it.
    variables: dict[str, str | None] = {}  # None removes one.
    path_first: tuple[str, ...] = ()
    copies: bool = False  # Whether what a command copies still comes from the owner's.

    @classmethod
    def of(cls, owners: Path, root: Path) -> "Relocation":
        """The relocation for the checkout at `root`, with what its set-up has noted so far."""
        if root == owners:
            return cls()
        try:
            noted = msgspec.json.decode((root / ".automata" / NOTE).read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError):
            noted = cls()
        return cls(
            {**noted.moves, os.path.realpath(owners): str(root)},
            noted.variables | dict.fromkeys(_GIT_LOCATIONS),
            noted.path_first,
        )

    @staticmethod
    def is_moved(variable: str) -> bool:
        return not _NOT_THE_PROJECTS.fullmatch(variable)

    def save(self, root: Path) -> None:
        write_export(root, NOTE, msgspec.json.encode(self))

    def apply(self, command: str, environment: Mapping[str, str]) -> tuple[str, dict[str, str]]:
        return self.command(command, environment), self.environment(environment)

    def command(self, command: str, environment: Mapping[str, str]) -> str:
        home = environment.get("HOME", "")
        return self._rewrite(command, home, _quoted_to_follow, copies=self.copies)

    def text(self, text: str) -> str:
        return self._rewrite(text, "", _plain)

    def environment(self, given: Mapping[str, str]) -> dict[str, str]:
        home = given.get("HOME", "")
        moved = {
            name: self._rewrite(value, home, _plain) if self.is_moved(name) else value
            for name, value in given.items()
        }
        if self.path_first:
            folders = [*self.path_first, *moved.get("PATH", os.defpath).split(os.pathsep)]
            moved["PATH"] = os.pathsep.join(dict.fromkeys(folders))
        merged = {**moved, **self.variables}
        return {name: value for name, value in merged.items() if value is not None}

    def _rewrite(
        self,
        text: str,
        home: str,
        written: Callable[[str, str], str],
        *,
        copies: bool = False,
    ) -> str:
        if not self.moves:
            return text
        result, done = "", 0
        starts = [(found.start(), found.end(), "") for found in _PATH_START.finditer(text)]
        starts += [(found.start(), found.end(), home) for found in _HOME_START.finditer(text)]
        for start, slash, prefix in sorted(starts):
            found = start >= done and max(self._moves_at(text, slash, prefix), default=None)
            if found and not (copies and _is_fetched(text, start, home)):
                result += text[done:start] + written(text[:start], found[1])
                done = found[0]
        return result + text[done:]

    def _moves_at(self, text: str, start: int, prefix: str) -> Iterator[tuple[int, str]]:
        """Where a moved path that begins at `start` ends, and its stand-in. Links are followed."""
        for boundary in _PATH_END.finditer(text, start + 1, start + PATH_CHARS_MAX):
            path = prefix + re.sub(r"\\(.)", r"\1", text[start : boundary.start()])
            if not os.path.lexists(path) and path not in self.moves:
                if boundary[0] == "/":
                    return
                continue
            # A program is known by its own name, since every venv's python links to the same one.
            named = Path(path)
            real = named.resolve() if os.path.isdir(path) else named.parent.resolve() / named.name  # noqa: PTH112
            if moved := self.moves.get(str(real)):
                yield boundary.start(), moved


def relocator(owners: Path, root: Path, *, copies: bool = False) -> Relocate:
    """A relocating function. It rereads the checkout's note, since `prepare` changes it."""
    return lambda *given: replace(Relocation.of(owners, root), copies=copies).apply(*given)


def _is_fetched(command: str, start: int, home: str) -> bool:
    """Whether the command copies the path at `start`, and so means the owner's own.

    A link to a folder is no copy: the checkout would share what is in it.
    """
    before, operand = _FETCHING.search(command[:start]), _OPERAND.match(command, start)
    if not before or not operand:
        return False
    if before[1] == "ln":
        word = command[start : operand.start("more") if operand["more"] else operand.end()]
        return os.path.isfile(_HOME_START.sub(lambda _: home, re.sub(r"""['"\\]""", "", word)))  # noqa: PTH113
    return before[1] == "cat" or bool(operand["more"])


def _plain(_: str, path: str) -> str:
    return path


def _quoted_to_follow(before: str, path: str) -> str:
    """The path as it must be written after `before`, which may have opened a quotation."""
    opened = next((found["open"] for found in _QUOTING.finditer(before) if found["open"]), "")
    quoted = shlex.quote(path)
    return path if quoted == path else f"{opened}{quoted}{opened}"
