"""Goes through the changed files that are not tests, but decide what the tests do."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from posixpath import basename, dirname, join

from actors.checker.integrity import paths
from actors.checker.integrity.config import hooks, settings, snapshots
from actors.checker.integrity.config.commands import Invocation, narrowings
from actors.checker.integrity.config.documents import InvalidError, flatten, load
from actors.checker.integrity.config.scripts import scripts_in
from actors.checker.integrity.suite import Suite, UnreadableError
from events.values import Weakening

_SAMPLE = re.compile(r"(^|/)(_*fixtures?_*|testdata|examples?)/")


def around_tests(before: Suite, after: Suite, changed: Sequence[str]) -> Iterator[Weakening]:
    yield from _configuration(before, after, changed)
    yield from _expectations(before, after, changed)
    yield from _hooks(before, after, changed)
    yield from _moved_out(before, after, changed)


def _configuration(before: Suite, after: Suite, changed: Sequence[str]) -> Iterator[Weakening]:
    # A setting may move between the files of one folder, as from setup.cfg to pyproject.toml.
    values: dict[tuple[str, str, str], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    places: dict[tuple[str, str, str], str] = {}
    scripts: dict[str, list[dict[str, list[Invocation]]]] = {}
    for path in changed:
        if not (paths.is_configuration(path) or paths.is_script(path)) or _SAMPLE.search(path):
            continue
        sides = []
        try:
            for suite in (before, after):
                text = suite.bounded_text(path)
                document = None if paths.is_pipeline(path) else load(path, text)
                sides.append((scripts_in(path, text), settings.relevant(path, flatten(document))))
        except UnreadableError as error:
            # Nothing is lost with a file that held nothing, or that its own tools could not read.
            if any(sides[0]) if sides else not isinstance(error, InvalidError):
                yield Weakening(path, "", f"changed, and cannot be compared: {error}")
            continue
        scripts[path] = [found for found, _ in sides]
        for side, (_, found) in enumerate(sides):
            for setting, value in found.items():
                values[dirname(path), *setting][side].extend(value)
                places[dirname(path), *setting] = path
    for (folder, about, key), (old, new) in values.items():
        if old != new:
            changes = settings.weakened(about, key, old, new, _tests_under(before, folder))
            yield from (Weakening(places[folder, about, key], "", change) for change in changes)
    arrivals = {path: _all(new) for path, (old, new) in scripts.items() if not _all(old)}
    for path, (old_scripts, new_scripts) in scripts.items():
        if not after.text(path):  # Renamed, perhaps.
            new_scripts = {f"in {each}": runs for each, runs in arrivals.items()}
        yield from (Weakening(path, "", change) for change in narrowings(old_scripts, new_scripts))


def _all(scripts: dict[str, list[Invocation]]) -> list[Invocation]:
    return [run for runs in scripts.values() for run in runs]


def _tests_under(suite: Suite, folder: str) -> list[str]:
    prefix = join(folder.removesuffix(".config"), "")
    return [
        path.removeprefix(prefix)
        for path in suite.paths()
        if path.startswith(prefix) and paths.may_hold_tests(path)
    ]


def _moved_out(before: Suite, after: Suite, changed: Sequence[str]) -> Iterator[Weakening]:
    """A test file that keeps its name, but leaves the folders that pytest is told to search."""
    files = [path for path in changed if path.endswith(".py") and paths.is_test_path(path)]
    gone = {basename(path): path for path in files if not after.text(path)}
    moves = [(gone[basename(p)], p) for p in files if basename(p) in gone and after.text(p)]
    for source in ("pyproject.toml", "pytest.ini", "tox.ini", "setup.cfg") if moves else ():
        with suppress(UnreadableError):
            found = settings.relevant(source, flatten(load(source, after.bounded_text(source))))
            searched = found.get(("", "testpaths"), [])
            for old, new in moves:
                if settings.selects(searched, old) and not settings.selects(searched, new):
                    yield Weakening(old, "", f"moved to {new}, which is outside testpaths")


def _expectations(before: Suite, after: Suite, changed: Sequence[str]) -> Iterator[Weakening]:
    files = [path for path in changed if snapshots.holds_expectations(path)]
    arrived = "\n".join(after.text(path) for path in files if not before.text(path))
    moved = {after.text(path) for path in files if not before.text(path)}
    for path in files:
        old, new = before.text(path), after.text(path)
        if old and (new or old not in moved):
            new += f"\n{arrived}" if basename(path).endswith(".snap") and "exports[`" in old else ""
            yield from (
                Weakening(path, "", c) for c in snapshots.changed_expectations(path, old, new)
            )


def _hooks(before: Suite, after: Suite, changed: Sequence[str]) -> Iterator[Weakening]:
    files = [path for path in changed if paths.is_test_path(path) and path.endswith((".py", ".go"))]
    try:
        known = {code for path in files for code, _ in hooks.tampering(before.module(path))}
    except UnreadableError:
        known = set()
    for path in files:
        try:
            found = list(hooks.tampering(after.module(path)))
        except UnreadableError as error:
            if basename(path) == "conftest.py":
                yield Weakening(path, "", f"changed, and cannot be compared: {error}")
            continue
        yield from (Weakening(path, "", phrase) for code, phrase in found if code not in known)
