"""What a checkout's set-up is worked out from: its manifests, and what the check uses."""

import os
import re
import shutil
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from toolkit.checkouts.relocation import Relocation
from toolkit.git.repository import Repository

SCRIPTS_MAX = 20
SCRIPT_BYTES_MAX = 200_000

_MANIFEST = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|(?:uv|poetry|pdm)\.lock|Pipfile(?:\.lock)?"
    r"|[^/]*(?:requirements|constraints)[^/]*\.txt|requirements/[^/]+\.txt|\.python-version|pyvenv\.cfg"
    r"|package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-(?:lock|workspace)\.yaml|yarn\.lock"
    r"|bun\.lockb?|\.yarnrc\.yml|go\.(?:mod|sum)|Cargo\.(?:toml|lock)|Gemfile(?:\.lock)?"
    r"|composer\.(?:json|lock)|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|\.gitmodules)$"
)
_TASK_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
}
_WORD = re.compile(r"""[^\s;&|()<>`'"=]+""")
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")


class Install(NamedTuple):
    """One command of a checkout's set-up."""

    folder: Path  # From the root, like `makes`.
    command: str
    tool: str = ""  # The program that it needs on PATH.
    makes: Path | None = None
    counts: bool = True  # False where the check would fetch the same by itself, and say so.
    builds: bool = False  # What it makes depends on the sources, and not on manifests alone.


def manifests_in(repository: Repository) -> list[Path]:
    """The manifests that are committed or would be, by their paths from the root."""
    installed = (f"--exclude={name}" for name in ("node_modules", "site-packages"))
    listing = repository.run("ls-files", "-zco", "--exclude-standard", *installed)
    found = {Path(name) for name in listing.split("\0") if _MANIFEST.search(name)}
    return sorted(path for path in found if (repository.root / path).is_file())


@dataclass(frozen=True)
class Needs:
    """The commands that a checkout must be able to run, and the files to be copied into it."""

    test: str
    added_test: str = ""  # Runs after `test`, and is not the owner's.
    quick_test: str = ""
    prepare: str = ""
    copy_files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Survey:
    """Reads a checkout's manifests and the commands that it must run.

    Before there is a checkout to fill, the owner's is surveyed as `root` too.
    """

    owners: Path
    root: Path
    folder: Path  # Where the check runs, from the root.
    manifests: list[Path]
    needs: Needs
    environment: Mapping[str, str]  # The owner's.

    @cached_property
    def command(self) -> str:
        """The check, with the paths in the owner's checkout made relative."""
        lines = f"{self.needs.test}\n{self.needs.added_test}\n{self.needs.quick_test}"
        top = "/".join([".."] * len(self.folder.parts)) or "."
        return Relocation({os.path.realpath(self.owners): top}).command(lines, self.environment)

    @cached_property
    def words(self) -> list[str]:
        """The words of the check, and of the task files and shell scripts that it runs."""
        words, seen = words_of(self.command), set[Path]()
        for _ in range(3):  # As from `make` to a script, and from there to package.json.
            files = [file for file in self._scripts(words) if file not in seen][:SCRIPTS_MAX]
            seen.update(files)
            words += [word for file in files for word in words_of(self._commands_in(file))]
        return list(dict.fromkeys(words))

    def runs(self, programs: str) -> bool:
        """Whether the check names a program that matches the pattern."""
        return any(re.fullmatch(programs, word.rpartition("/")[2]) for word in self.words)

    def folders_with(self, *names: str) -> list[Path]:
        return sorted({path.parent for path in self.manifests if path.name in names})

    def reached(self, projects: Iterable[Path]) -> list[Path]:
        """The projects that the check runs in or names, or else the topmost below its folder."""
        projects = list(projects)
        named = (self.path_of(word) for word in self.words)
        places = [self.folder, *(path for path in named if path and (self.root / path).exists())]
        found = dict.fromkeys(filter(None, (nearest(projects, place) for place in places)))
        below = [each for each in projects if each.parent == self.folder]
        return list(found) or below

    def path_of(self, word: str) -> Path | None:
        """The word as a path from the root, if it can be a path inside it."""
        path = Path(os.path.normpath(self.folder / word))
        usable = len(os.fsencode(word)) < 255 and "\0" not in word
        return path if usable and not path.is_absolute() and ".." not in path.parts else None

    def read(self, path: Path) -> str:
        with suppress(OSError):
            return (self.root / path).read_text("utf-8-sig", "replace")
        return ""

    def toml(self, path: Path) -> dict[str, Any]:
        """A TOML file's content. Empty for a broken file, which its own tool will report."""
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(self.read(path))
        return {}

    def differs(self, paths: Iterable[Path]) -> bool:
        """Whether the owner's checkout, and so what they installed, has other manifests."""
        return any(
            not (self.owners / path).is_file()
            or (self.owners / path).read_bytes() != (self.root / path).read_bytes()
            for path in paths
        )

    def which(self, program: str) -> str | None:
        return shutil.which(program, path=self.environment.get("PATH", os.defpath))

    def _scripts(self, words: list[str]) -> list[Path]:
        paths = [path for path in map(self.path_of, words) if path]
        folders = [self.folder, *(path for path in paths if (self.root / path).is_dir())]
        names = [name for word in words for name in _TASK_FILES.get(word, ())]
        tasks = [folder / name for folder in folders for name in names]
        scripts = [path for path in paths if path.suffix in ("", ".sh", ".bash")]
        return [path for path in dict.fromkeys(tasks + scripts) if self._is_small_file(path)]

    def _is_small_file(self, path: Path) -> bool:
        file = self.root / path
        installed = (file.parent.parent / "pyvenv.cfg").exists() or "node_modules" in path.parts
        return not installed and file.is_file() and file.stat().st_size < SCRIPT_BYTES_MAX

    def _commands_in(self, file: Path) -> str:
        text = self.read(file)
        if file.name == "package.json":
            return "\n".join(re.findall(r'"(?:pre|post)?test[^"]*"\s*:\s*"(.*)"', text))
        return re.sub(r"(?m)^\s*#(?!!).*", "", text)


def words_of(text: str) -> list[str]:
    """All that could be a program or a path in a script or task file.

    A quotation counts both as one word and as several, since it may be a path or a command.
    """
    quoted = (single or double for single, double in _QUOTED.findall(text))
    escaped = (word.replace("\\ ", " ") for word in re.findall(r"(?:\S+\\ )+[^\s;&|]+", text))
    return [*_WORD.findall(text), *filter(None, quoted), *escaped]


def nearest(projects: Iterable[Path], place: Path) -> Path | None:
    """The innermost of the projects that holds the place."""
    holding = (project for project in projects if place.is_relative_to(project))
    return max(holding, key=lambda project: len(project.parts), default=None)


def table(value: Any, *keys: str) -> dict[str, Any]:
    """The table below those keys of a manifest, which may have any shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
