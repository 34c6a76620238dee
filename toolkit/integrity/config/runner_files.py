"""Compares the files that start a test runner or configure it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from posixpath import dirname, join
from typing import NamedTuple

from toolkit.integrity import paths
from toolkit.integrity.config import settings
from toolkit.integrity.config.documents import InvalidError, flatten, load
from toolkit.integrity.config.flags import RunnerCall
from toolkit.integrity.config.script_changes import narrowings
from toolkit.integrity.config.scripts import Scripts, scripts_in
from toolkit.integrity.config.targets import globs_match
from toolkit.integrity.interpreter.suite import Suite
from toolkit.integrity.languages.catalog import language_of
from toolkit.integrity.limits import FileLimitError
from toolkit.integrity.terms import quoted
from toolkit.integrity.weakening import Weakening
from toolkit.integrity.word_tables import by_word

_COVERAGE_FLAG = re.compile(r"--cov(erage)?(?![\w-])")
_MEASURES = re.compile(
    rf"{_COVERAGE_FLAG.pattern}|collectCoverage\b|coverage run|\b(nyc|c8) |enabled: true"
)
_TASKS = by_word({"make": ("Makefile", "target"), "npm yarn pnpm": ("package.json", "script")})
_SAMPLE = re.compile(r"(^|/)(_*fixtures?_*|testdata|examples?)/")
_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
# Each setting that says where tests are, the files that it is about, and how it selects them.
_SEARCHES = (
    ("testpaths", (".py",), settings.selects),
    ("include", _JAVASCRIPT, globs_match),
    ("testMatch", _JAVASCRIPT, globs_match),
)


class _Configuration(NamedTuple):
    scripts: Scripts
    settings: dict[settings.Topic, list[str]]


def _read(suite: Suite, path: str) -> _Configuration:
    text = suite.bounded_text(path)
    document = None if paths.is_pipeline(path) else load(path, text)
    return _Configuration(scripts_in(path, text), settings.relevant(path, flatten(document)))


def weaker_configuration(
    before: Suite, after: Suite, changed: Sequence[str]
) -> Iterator[Weakening]:
    old: dict[str, _Configuration] = {}
    new: dict[str, _Configuration] = {}
    for path in changed:
        if not (paths.is_configuration(path) or paths.is_script(path)) or _SAMPLE.search(path):
            continue
        was = None
        try:
            was = _read(before, path)
            old[path], new[path] = was, _read(after, path)
        except FileLimitError as error:
            # Nothing is lost with a file that held nothing, or that its own tools could not read.
            held_something = any(was) if was else not isinstance(error, InvalidError)
            if held_something:
                yield error.finding(path)
    yield from _settings(old, new, before)
    yield from _unmeasured(before, after, list(old))
    arrivals = {
        f"in {path}": _all(new[path].scripts) for path in new if not _all(old[path].scripts)
    }
    for path in old:
        scripts = new[path].scripts if after.text(path) else arrivals  # Renamed, perhaps.
        if paths.is_pipeline(path):
            known = set(_all(old[path].scripts))
            runs = [each for run in _all(scripts) for each in _delegated(run, known, after)]
            scripts = {"": runs}
        yield from (Weakening(path, "", each) for each in narrowings(old[path].scripts, scripts))


def _delegated(run: RunnerCall, known: Collection[RunnerCall], suite: Suite) -> list[RunnerCall]:
    """A step that has become `make test` or `npm test` stands for what that runs."""
    if run in known or not run.goal or run.runner not in _TASKS:
        return [run]
    source, kind = _TASKS[run.runner]
    try:
        inner = _read(suite, source).scripts.get(f"{kind} {run.goal}", [])
    except FileLimitError:
        inner = []
    return [replace(each, limits=each.limits | run.limits) for each in inner] or [run]


def _settings(
    old: Mapping[str, _Configuration], new: Mapping[str, _Configuration], before: Suite
) -> Iterator[Weakening]:
    """The weakened settings. One may move within a folder, as from setup.cfg to pyproject.toml."""
    holders: dict[tuple[str, settings.Topic], list[str]] = defaultdict(list)
    for path in old:
        for topic in old[path].settings | new[path].settings:
            holders[dirname(path), topic].append(path)
    for (folder, topic), files in holders.items():
        was, now = (
            [value for path in files for value in side[path].settings.get(topic, ())]
            for side in (old, new)
        )
        if was != now:
            changes = settings.weakened(topic, was, now, _tests_under(before, folder))
            yield from (Weakening(files[-1], "", change) for change in changes)


def _unmeasured(before: Suite, after: Suite, files: Sequence[str]) -> Iterator[Weakening]:
    """A coverage threshold that stays in its file holds nothing once coverage is not measured."""
    for path in files:
        if flag := _COVERAGE_FLAG.search(before.text(path)):
            folder = "" if paths.is_pipeline(path) else dirname(path)
            beside = [each for each in after.paths() if dirname(each) == folder]
            beside = [*filter(paths.is_configuration, beside)]
            measured = any(_MEASURES.search(after.text(each)) for each in (*files, *beside))
            if not measured and any(_has_threshold(after, each) for each in beside):
                yield Weakening(path, "", f"{quoted(flag[0])} is gone, so no threshold is held")


def _has_threshold(suite: Suite, path: str) -> bool:
    try:
        return settings.sets_a_threshold(_read(suite, path).settings)
    except FileLimitError:
        return False


def _all(scripts: Scripts) -> list[RunnerCall]:
    return [run for runs in scripts.values() for run in runs]


def _tests_under(suite: Suite, folder: str) -> list[str]:
    prefix = join(folder.removesuffix(".config"), "")
    return [
        path.removeprefix(prefix)
        for path in suite.paths()
        if path.startswith(prefix) and paths.may_hold_tests(path)
    ]


def moved_out(before: Suite, after: Suite, changed: Sequence[str]) -> Iterator[Weakening]:
    """Tests whose file was moved or renamed to where their runner is not told to search."""
    files = [path for path in changed if paths.is_test_path(path) and language_of(path)]
    gone = [path for path in files if not after.text(path)]
    added = [path for path in files if not before.text(path)]
    for key, suffixes, selects in _SEARCHES if gone and added else ():
        for folder, patterns in _searched(after, key).items():
            own = [each for each in gone + added if each.startswith(folder)]
            own = [each for each in own if each.endswith(suffixes)]
            found = {each for each in own if selects(patterns, each.removeprefix(folder))}
            if outside := [each for each in own if each not in found and each in added]:
                kept = {title for each in found for title in _titles(after, each)}
                homes = {title: each for each in outside for title in _titles(after, each)}
                for old in found.intersection(gone):
                    for title in (_titles(before, old) - kept) & homes.keys():
                        yield Weakening(old, "", f"moved to {homes[title]}, which is outside {key}")


def _searched(suite: Suite, key: str) -> dict[str, list[str]]:
    """By folder, what its configuration files together give for a setting."""
    found = defaultdict(list)
    for path in filter(paths.is_configuration, suite.paths()):
        if key in suite.text(path):
            with suppress(FileLimitError):
                for value in _read(suite, path).settings.get(settings.Topic("", key), ()):
                    found[join(dirname(path), "")].append(value)
    return found


def _titles(suite: Suite, path: str) -> set[str]:
    try:
        return {test.name for test in suite.tests(path) if test.name}
    except FileLimitError:
        return set()
