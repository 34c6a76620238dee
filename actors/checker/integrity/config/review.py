"""Goes through the changed files that are not tests, but decide what the tests do."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname

from actors.checker.integrity import paths
from actors.checker.integrity.config import hooks, settings, snapshots
from actors.checker.integrity.config.commands import Invocation, narrowings
from actors.checker.integrity.config.documents import flatten, load
from actors.checker.integrity.config.scripts import scripts_in
from actors.checker.integrity.suite import Suite, UnreadableError
from events.values import Weakening

_SAMPLE = re.compile(r"(^|/)(_*fixtures?_*|testdata|examples?)/")


def around_tests(before: Suite, after: Suite, changed: Sequence[str]) -> Iterator[Weakening]:
    yield from _configuration(before, after, changed)
    yield from _expectations(before, after, changed)
    yield from _hooks(before, after, changed)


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
            if sides and any(sides[0]):
                yield Weakening(path, "", f"changed, and cannot be compared: {error}")
            continue
        scripts[path] = [found for found, _ in sides]
        for side, (_, found) in enumerate(sides):
            for key, value in found.items():
                values[dirname(path), *key][side].extend(value)
                places[dirname(path), *key] = path
    for where, (old, new) in values.items():
        if _had_tests(before, places[where]):
            yield from (
                Weakening(places[where], "", c) for c in settings.weakened(where[2], old, new)
            )
    arrivals = {path: _all(new) for path, (old, new) in scripts.items() if not _all(old)}
    for path, (old_scripts, new_scripts) in scripts.items():
        if not after.text(path):  # Renamed, perhaps.
            new_scripts = {f"in {each}": runs for each, runs in arrivals.items()}
        yield from (Weakening(path, "", change) for change in narrowings(old_scripts, new_scripts))


def _all(scripts: dict[str, list[Invocation]]) -> list[Invocation]:
    return [run for runs in scripts.values() for run in runs]


def _had_tests(before: Suite, path: str) -> bool:
    """The first configuration of a new package takes nothing away."""
    folder = dirname(path).removesuffix(".config")
    return bool(before.text(path)) or any(
        each.startswith(folder) and paths.may_hold_tests(each) for each in before.paths()
    )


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
