"""The options with which each runner runs only some of its tests.

They filter by name within what the command collects anyway, so they may run a few tests too many,
but none that the whole command leaves out.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from posixpath import basename
from typing import NamedTuple

from toolkit.testrunners.ids import PLACEHOLDER


class Wanted(NamedTuple):
    """A test by its own name, without its groups or parameters."""

    path: str  # Empty if unknown.
    name: str


@dataclass(frozen=True)
class TestFilter:
    """How one runner selects."""

    from_id: Callable[[str], Wanted]  # From the id that it reports.
    options: Callable[[Sequence[Wanted], list[str]], list[str]]  # Given its arguments so far.
    conflicts: str  # A pattern for the arguments with which it cannot select.
    # A filter of the project's own, which these options would replace, may also be in its settings.
    own_filter: str = ""  # A pattern for one, in those files, a command or `NAME=value`.
    settings: tuple[str, ...] = ()  # Patterns for the files' names.


_PLAIN_FILE = re.compile(r"[\w.-]+")
_GO_FUNCTION = re.compile(r"(?:Test|Example|Fuzz)\w*")
_JEST_CHOOSES_FILES = re.compile(
    r"-[of]|--(?:test-?path|only|changed|last|find|run-?tests).*", re.IGNORECASE
)
_CARGO_TAKES_VALUE = re.compile(
    r"-[pFjZ]|--(?:package|exclude|bin|example|test|bench|features|target|target-dir|profile|jobs"
    r"|manifest-path|color|config|message-format|skip|test-threads|format|logfile)"
)
_REGEX_SYNTAX = re.compile(r"[\\^$.*+?()[\]{}|/]")


def _pytest_id(test: str) -> Wanted:
    path, _, inner = test.partition("[")[0].partition("::")
    return Wanted(path, inner.rpartition("::")[2])


def _pytest(tests: Sequence[Wanted], _: list[str]) -> list[str]:
    terms = [
        f"({file} and {name})" if _PLAIN_FILE.fullmatch(file := basename(path)) else name
        for path, name in tests
        if re.fullmatch(r"[\w.]+", name)
    ]
    return ["-k", " or ".join(terms)] if terms else []


def _unittest(tests: Sequence[Wanted], _: list[str]) -> list[str]:
    return [word for _, name in tests if name.isidentifier() for word in ("-k", f"*.{name}")]


def _title_id(test: str) -> Wanted:
    return Wanted("", test.rpartition(" > ")[2])


def _file_and_title_id(test: str) -> Wanted:
    file = test.partition(" > ")[0].rpartition(" ")[2]  # After a project's name.
    return Wanted(file, test.rpartition(" > ")[2])


def _titles(tests: Sequence[Wanted]) -> str:
    """A JavaScript pattern for full titles that end in one of these."""
    pieces = (PLACEHOLDER.split(name) for _, name in tests)
    titles = (".*".join(_REGEX_SYNTAX.sub(r"\\\g<0>", part) for part in each) for each in pieces)
    return f"(?:{'|'.join(dict.fromkeys(titles))})$"


def _jest(tests: Sequence[Wanted], arguments: list[str]) -> list[str]:
    """Loading the files is most of the time. But they would add to any that the command names."""
    files = sorted({basename(path) for path, _ in tests})
    options = (word for word in arguments if word != "run")
    names_none = all(w.startswith("-") and not _JEST_CHOOSES_FILES.fullmatch(w) for w in options)
    may_narrow = names_none and all(_PLAIN_FILE.fullmatch(f) and f[0] != "-" for f in files)
    return [f"--testNamePattern={_titles(tests)}", *(files if may_narrow else ())]


def _go(tests: Sequence[Wanted], arguments: list[str]) -> list[str]:
    names = dict.fromkeys(name for _, name in tests if _GO_FUNCTION.fullmatch(name))
    # A repeat that the cache answers would show nothing.
    count = [] if any(word.startswith("-count") for word in arguments) else ["-count=1"]
    return [*count, f"-run=^({'|'.join(names)})$"] if names else []


def _cargo(tests: Sequence[Wanted], arguments: list[str]) -> list[str]:
    has_filter = any(
        not word.startswith(("-", "+")) and not _CARGO_TAKES_VALUE.fullmatch(before)
        for before, word in pairwise(arguments[arguments.index("test") :])
    )
    names = dict.fromkeys(name for _, name in tests if name.isidentifier())
    return [*([] if "--" in arguments else ["--"]), *names] if names and not has_filter else []


_JEST = TestFilter(
    _file_and_title_id,
    _jest,
    r"-t|--test-?[nN]ame-?[pP]attern.*|--shard.*|--",
    r"testNamePattern[\"']?\s*:",
    ("package.json", "jest.config.*", "vitest.config.*", "vite.config.*"),
)
FILTERS = {
    "pytest": TestFilter(
        _pytest_id,
        _pytest,
        r"-[a-z]*k.*|--",
        r"(?s)(?:addopts|ADDOPTS).*[\s\"'=]-[qsvx]*k",
        ("*pytest.ini", "*pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg", "[Mm]akefile"),
    ),
    "unittest": TestFilter(lambda test: Wanted("", test.rpartition(".")[2]), _unittest, r"-k.*|--"),
    "jest": _JEST,
    "vitest": _JEST,
    "mocha": TestFilter(
        _title_id,
        lambda tests, _: [f"--grep=/{_titles(tests)}/"],
        r"-[gfi]|--(?:f?grep|invert).*|--",
        r"\b(?:f?grep|invert)[\"']?\s*:|MOCHA_OPTIONS=.*-(?:[gfi]\b|f?grep|invert)",
        ("package.json", ".mocharc*"),
    ),
    "node:test": TestFilter(
        _title_id,
        lambda tests, _: [f"--test-name-pattern={_titles(tests)}"],
        r"--test-(?:name-pattern|only|shard).*",
        r"NODE_OPTIONS=.*--test-name-pattern",
    ),
    "go test": TestFilter(
        lambda test: Wanted("", test.partition("::")[2].partition("/")[0]),
        _go,
        r"--?(?:test\.)?(?:run|args|bench|fuzz)(?:=.*)?",
        r"GOFLAGS=.*-(?:test\.)?run=",
    ),
    "cargo test": TestFilter(
        lambda test: Wanted("", re.split(r"::| ", test)[-1]), _cargo, r"--exact|--doc"
    ),
}
