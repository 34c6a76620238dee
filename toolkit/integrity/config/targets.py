"""The paths and patterns that a runner is given, and which tests they stand for."""

import re
from fnmatch import fnmatch
from posixpath import basename

# Folders that hold no tests of the project's own.
NOT_TESTS = re.compile(
    r"\W*(rootDir\W*)?(node_modules|dist|build|coverage|target|out|v?env|git|tox|eggs?|docs?|next"
    r"|cache|vendor|__pycache__|egg-info|fixtures?|hypothesis)\W*"
)
_EVERYTHING = {"", ".", "...", "test", "tests", "discover", "run", "__tests__", "spec"}


def within(inner: str, outer: str) -> bool:
    """Whether a runner that is given `outer` also runs what `inner` names."""
    inner, outer = (re.sub(r"^(<rootDir>|\.)/|/$", "", each) for each in (inner, outer))
    if outer in ("", ".", "...") or {inner, outer} <= _EVERYTHING:
        return inner != "..." or outer == "..."
    stem = re.sub(r"/(\.\.\.|\*\*.*)$", "", outer)
    if inner in _EVERYTHING - {"..."} and re.fullmatch(
        r"(tests?|__tests__|spec)/[*/]+(\.[\w{},]+)*", outer
    ):
        return True
    if outer.count("**") and not fnmatch(basename(inner), basename(outer)):
        return inner in _expanded(outer)
    patterns = [*_expanded(outer), *_expanded(outer.replace("**/", ""))]
    return inner.startswith((f"{stem}/", f"{stem}::")) or any(
        inner == each or fnmatch(inner, each) for each in patterns
    )


def globs_match(patterns: list[str], path: str) -> bool:
    return any(_glob_matches(each, path) for each in patterns)


def _glob_matches(pattern: str, path: str) -> bool:
    """Whether the glob may match. An extended one such as `?(x)` is taken to match any path."""
    pattern = re.sub(r"^(<rootDir>|\.)/", "", pattern).replace("**/", "*")
    if "(" in pattern or pattern.count("{") > 1:
        return True
    return any(fnmatch(path, each) for each in _expanded(pattern))


def _expanded(pattern: str) -> list[str]:
    choice = re.search(r"\{([^{}]*)\}", pattern)
    options = choice[1].split(",") if choice else []
    return [pattern, *(pattern.replace(choice[0], each, 1) for each in options if choice)]
