"""The places from which Automata, its server and the agents are run, however they were installed.

What is written there runs later with all the owner's rights, so no sandbox leaves them writable.
"""

import os
import shlex
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from toolkit.conda import own_cache
from toolkit.sandbox.home import NOT_CACHES

PACKAGES = ("automata", "actors", "adapters", "projections", "events", "toolkit")
PROGRAMS = ("automata", "git", "valkey-server", "redis-server", "bwrap", "socat", "claude", "codex")
LINKS_MAX = 40
_SOURCE = Path(__file__).resolve().parents[2]  # A checkout, or `automata/_lib` of a wheel.


def installed(
    agent_commands: Collection[str],
    environment: Mapping[str, str],
    home: Path,
    tree: Path,
    writable: Collection[Path],
    granted: Collection[Path] = (),
) -> list[Path]:
    """The installation's paths that need protecting.

    Those that meet what is `writable` by default or `granted`, less the tree's own source.
    """
    with suppress(OSError):  # A sandbox can protect only what exists.
        own_cache().mkdir(parents=True, exist_ok=True)
    real_path = cache(Path.resolve)  # For this call alone, since a link may change.
    tree, given = tree.resolve(), set(map(real_path, (*writable, *granted)))
    search = environment.get("PATH", os.defpath)
    active = environment.get("VIRTUAL_ENV")
    projects = [tree, *([Path(active).resolve()] if active else [])]
    shared = [real_path(Path(entry)) for entry in search.split(os.pathsep) if entry.startswith("/")]
    shared += [_SOURCE.parent] if _SOURCE.name == "_lib" else (_SOURCE / each for each in PACKAGES)
    found = [path for path in shared if not any(map(path.is_relative_to, projects))]
    found += [*_python(), own_cache(), *(home / entry for entry in NOT_CACHES)]
    found += _hard_linked(home, environment)
    found += map(Path, filter(None, map(environment.get, ("UV_TOOL_DIR", "PIPX_HOME"))))
    for program in _programs(agent_commands, search):
        found += _places_of(program, search, tree)
    real = {real_path(path) for path in set(found) if os.path.exists(path)}  # noqa: PTH110
    # Automata's own environment may be the active one.
    roots = set(map(real_path, writable)) - {Path(sys.prefix).resolve()}
    inside = {path for path in real if path in given or not given.isdisjoint(path.parents)}
    inside |= real.intersection(folder for path in given for folder in path.parents)
    # A folder such as /tmp may hold a program, which is listed too, and much else.
    narrow = {path for path in inside if not any(root.is_relative_to(path) for root in roots)}
    return sorted(path for path in narrow if narrow.isdisjoint(path.parents))


def _python() -> list[Path]:
    """The folders of this Python and its libraries.

    With `pip install --user` or `--target`, the libraries are apart from the interpreter.
    """
    libraries = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    return [Path(sys.prefix), Path(sys.base_prefix), _libraries(), *libraries]


def _libraries() -> Path:
    return Path(platformdirs.__file__).parents[1]


def _programs(agent_commands: Collection[str], search: str) -> Iterator[Path]:
    """The paths of the programs that Automata runs.

    An agent's command may be a path with spaces, or an interpreter followed by a script.
    """
    words = [*PROGRAMS, sys.executable]
    for line in agent_commands:
        with suppress(ValueError):
            words += [line, *shlex.split(line)[:1]]
            words += (word for word in shlex.split(line) if word.startswith("/"))
    for word in filter(None, dict.fromkeys(words)):
        found = word if word.startswith("/") else shutil.which(word, path=search)
        if found and os.path.isfile(found):  # noqa: PTH113 - `Path` raises for a long command line
            yield Path(found)


def _places_of(program: Path, search: str, tree: Path) -> Iterator[Path]:
    """The program with its package, each link on the way to it, and a script's interpreter."""
    for _ in range(LINKS_MAX):
        if not program.is_symlink():
            break
        if not (folder := program.parent.resolve()).is_relative_to(tree):
            yield folder  # A link can be protected only with its folder.
        program = folder / program.readlink()
    yield (real := program.resolve())
    modules = [folder for folder in real.parents if folder.name == "node_modules"]
    if real.is_relative_to(tree):  # The rest is the project's own.
        yield from (folder for folder in real.parents if folder.parent in modules[:1])
    elif modules:
        yield modules[-1]
    elif real.parent.name == "bin":
        yield from (real.parent, real.parents[1] / "lib")
    if (interpreter := _interpreter(real, search)) and not _interpreter(interpreter, search):
        yield from _places_of(interpreter, search, tree)


def _interpreter(script: Path, search: str) -> Path | None:
    with suppress(OSError), script.open("rb") as file:
        if (line := os.fsdecode(file.readline(256))).startswith("#!"):
            words = [word for word in line[2:].split() if not word.endswith(("/env", "-S"))]
            if words and (found := shutil.which(words[0], path=search)):
                return Path(found)
    return None


def _hard_linked(home: Path, environment: Mapping[str, str]) -> list[Path]:
    """Entries of uv's and rattler's caches. Both install by hard links, which share each write."""
    caches = Path(environment.get("XDG_CACHE_HOME") or home / ".cache")
    records = own_cache().glob("*/conda-meta/*.json")
    conda = [caches / "rattler/cache/pkgs" / record.stem for record in records]
    return conda + _uv_archives(
        Path(environment.get("UV_CACHE_DIR") or caches / "uv"), _libraries()
    )


@cache
def _uv_archives(uv_cache: Path, libraries: Path) -> list[Path]:
    ours = {
        record.parent.name: status.st_ino
        for record in libraries.glob("*.dist-info/METADATA")
        if (status := record.stat()).st_nlink > 1
    }
    records = uv_cache.glob("archive-v*/*/*.dist-info") if ours else ()
    found = []
    for record in records:
        with suppress(OSError, KeyError):
            if ours[record.name] == (record / "METADATA").stat().st_ino:
                found.append(record.parent)
    return found
