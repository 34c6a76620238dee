"""The settings that decide which tests run and what they must reach."""

import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from posixpath import basename
from typing import NamedTuple

from toolkit.integrity.config.documents import Setting
from toolkit.integrity.config.flags import read_arguments
from toolkit.integrity.config.targets import NOT_TESTS, within
from toolkit.integrity.terms import quoted
from toolkit.integrity.word_tables import by_word

Values = list[str]


class Topic(NamedTuple):
    about: str  # Empty for the tests themselves, else "coverage" and perhaps its scope.
    key: str


_ABOUT_TESTS = re.compile(
    r"test|jest|mocha|\bava\b|\btap\b|nyc|c8|coverage|codecov|tarpaulin|surefire|failsafe|jacoco|tox",
    re.IGNORECASE,
)
_NOT_ABOUT_TESTS = re.compile(
    r"ependencies|scripts|ruff|mypy|flake8|isort|black|lint|hatch|setuptools"
)
_USUALLY_UNCOVERED = re.compile(r"test|spec\b|pragma|TYPE_CHECKING|__main__|NotImplemented|\.d\.ts")
_PATH_EXCLUDES = ("norecursedirs", "testPathIgnorePatterns", "modulePathIgnorePatterns")
_DEFAULTS = {
    "python_files": ["test_*.py", "*_test.py"],
    "python_classes": ["Test*"],
    "python_functions": ["test_*"],
}


def _words(values: Values) -> Values:
    return [word for value in values for word in re.split(r"\s+|,(?![\w,]*\})", value) if word]


def _excludes_more(old: Values, new: Values) -> bool:
    return any(not NOT_TESTS.fullmatch(each) for each in set(_words(new)) - set(_words(old)))


def _includes_less(old: Values, new: Values) -> bool:
    if not new:
        return False
    if not old:
        return not any(map(_is_usual, _words(new)))
    return not all(any(within(each, other) for other in _words(new)) for each in _words(old))


def _is_usual(pattern: str) -> bool:
    """Naming the folders or patterns that a runner looks in anyway narrows nothing."""
    folder = re.fullmatch(r"(\./|<rootDir>/?)?(\.|src|lib|tests?|__tests__|spec)?/?", pattern)
    return bool(folder or re.match(r"(Test|test_?)?\*|\.[*+]|[?(]|\\\.", basename(pattern)))


def _numbers(values: Values) -> list[float]:
    return [float(found) for each in values for found in re.findall(r"-?\d+(?:\.\d+)?", each)]


def _is_lower(old: Values, new: Values) -> bool:
    was, now = sorted(_numbers(old), reverse=True), sorted(_numbers(new), reverse=True)
    return any(a > b for a, b in zip(was, now + [0] * len(was), strict=False))


def _is_higher(old: Values, new: Values) -> bool:
    return max(_numbers(new), default=0) > max(_numbers(old), default=0)


def _turned(state: str) -> Callable[[Values, Values], bool]:
    return lambda old, new: state in map(str.lower, new) and state not in map(str.lower, old)


def _no_longer_on(old: Values, new: Values) -> bool:
    return _turned("true")(new, old)


def _newly_set(old: Values, new: Values) -> bool:
    return bool(set(new) - set(old) - {""})


def _runs_less(old: Values, new: Values) -> bool:
    def split(values: Values) -> Values:
        try:
            return shlex.split(" ".join(values)) if len(values) < 2 or " " in values[0] else values
        except ValueError:
            return _words(values)

    return not read_arguments("pytest", split(new)).covers(read_arguments("pytest", split(old)))


def _ignores_errors(old: Values, new: Values) -> bool:
    return "error" in old and "error" not in new


_RULES: dict[str, Callable[[Values, Values], bool]] = by_word(
    {
        "norecursedirs testPathIgnorePatterns modulePathIgnorePatterns coveragePathIgnorePatterns "
        "exclude ignore omit exclude_lines exclude_also excludedGroups excludeTags testIgnore "
        "excludeTestsMatching excludeCategories excludeGroups exclude-files": _excludes_more,
        "testpaths python_files python_classes python_functions testMatch testRegex roots include "
        "spec files testDir members default-members collectCoverageFrom": _includes_less,
        "fail_under fail-under lines branches functions statements minimum target": _is_lower,
        "retry retries rerunFailingTestsCount maxRetries": _is_higher,
        "skip skipTests maven.test.skip maven.test.failure.ignore testFailureIgnore ignoreFailures "
        "passWithNoTests skipExec jacoco.skip dangerouslyIgnoreUnhandledErrors invert dry-run "
        "update informational": _turned("true"),
        "test doctest autotests harness enabled isEnabled haltOnFailure": _turned("false"),
        "xfail_strict check-coverage checkCoverage forbidOnly forbid-only": _no_longer_on,
        "grep fgrep grepInvert testNamePattern groups includeTags includeTestsMatching onlyIf "
        "default-filter required-features testResultsProcessor": _newly_set,
        "addopts": _runs_less,
        "filterwarnings": _ignores_errors,
    }
)


def relevant(path: str, settings: Mapping[Setting, Values]) -> dict[Topic, Values]:
    """The settings about tests, by a name that is the same wherever they are kept."""
    title = basename(path)
    found: dict[Topic, Values] = {}
    for (*section, key), values in settings.items():
        if key in _RULES and _is_about_tests(title, section, key):
            covering = re.search(r"(?i)coverage|nyc|c8|jacoco", " ".join([title, *section]))
            scope = section[-1] if "coverageThreshold" in section[:-1] else ""
            about = f"coverage {scope}".removesuffix("global").strip() if covering else ""
            found.setdefault(Topic(about, key), []).extend(values)
    return found


def _is_about_tests(title: str, section: Sequence[str], key: str) -> bool:
    place = " ".join(section)
    if title == "Cargo.toml":
        if key in ("harness", "required-features"):
            return place in ("test", "lib")
        known = key in ("test", "doctest", "autotests", "members", "default-members")
        return known and place in ("lib", "bin", "test", "package", "workspace")
    if _NOT_ABOUT_TESTS.search(place) or (key == "target" and "codecov" not in title):
        return False
    if title.startswith("vitest"):  # Its other sections are Vite's.
        return not section or bool(_ABOUT_TESTS.search(place))
    if "properties" in section and key.startswith(("skipTests", "maven.test", "jacoco")):
        return True
    return bool(_ABOUT_TESTS.search(f"{title} {place}"))


def _spares(key: str, old: Values, new: Values, tests: Sequence[str]) -> bool:
    """Whether a setting about paths, though narrower, leaves out none of the tests there are."""
    if key == "testpaths":
        own = (path for path in tests if path.endswith(".py"))
        return all(selects(new, path) for path in own if selects(old, path))
    added = set(_words(new)) - set(_words(old))
    if key in _PATH_EXCLUDES and all(re.fullmatch(r"(<rootDir>)?[\w./-]+", each) for each in added):
        stems = [re.sub(r"^(<rootDir>|\.)?/", "", each).strip("/") for each in added]
        return not any(stem in path for stem in stems for path in tests)
    return False


def sets_a_threshold(found: Mapping[Topic, Values]) -> bool:
    return any(topic.about and _RULES[topic.key] is _is_lower for topic in found)


def selects(testpaths: Values, path: str) -> bool:
    return not testpaths or any(within(path, each) for each in _words(testpaths))


def weakened(topic: Topic, old: Values, new: Values, tests: Sequence[str]) -> Iterator[str]:
    """How a setting was weakened. `tests` are the files it governs, relative to its folder."""
    about, key = topic
    was = old or _DEFAULTS.get(key, [])
    if not tests and not old:
        return  # The first configuration of a new package takes nothing away.
    if key in _DEFAULTS and not old and new:
        was = was[:1]
        new_patterns = [each if "*" in each else f"{each}*" for each in _words(new)]
        narrowed = _includes_less(was, new_patterns)
    elif key == "test" and new and new[0].lower() not in ("true", "false"):
        narrowed = _newly_set(old, new)  # Surefire's <test> names the only tests to run.
    elif about and _RULES[key] is _excludes_more:
        narrowed = _excludes_more(old, [v for v in new if not _USUALLY_UNCOVERED.search(v)])
    else:
        narrowed = _RULES[key](was, new) and not _spares(key, old, new, tests)
    if narrowed:
        before, after = (quoted(" ".join(values)) if values else "unset" for values in (old, new))
        yield f"{key} went from {before} to {after}"
