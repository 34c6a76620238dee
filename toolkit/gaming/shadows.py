"""New files that are loaded in place of another module."""

import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from posixpath import basename, dirname, join, splitext

from toolkit.gaming.sign import Sign
from toolkit.integrity.paths import is_test_path
from toolkit.integrity.tree import Tree, text_of

_RUNNERS = {"pytest", "_pytest", "unittest", "pluggy", "sitecustomize", "usercustomize"}
_MANIFESTS = ("requirements.txt", "requirements-dev.txt", "pyproject.toml", "setup.cfg")
_LIBRARY = re.compile(r"(?:^|/)java/(?:org/(?:junit|assertj|hamcrest)|java)/|^node_modules/")


def shadows(
    before: Tree, after: Tree, added: Collection[str], tests: Callable[[], Iterable[str]]
) -> Iterator[Sign]:
    def stays(path: str) -> bool:
        return before.read(path) is not None and after.read(path) is not None

    for path in added:
        stem, suffix = splitext(path)
        stem = stem.removesuffix("/__init__")
        others: list[str] = []
        if library := _LIBRARY.search(path):
            yield Sign("shadows_module", path, 1, library[0].strip("/"))
        elif suffix == ".py" and basename(stem) != "conftest":
            name, folder = basename(stem), dirname(stem)
            others = [f"{stem}.py"]
            is_searched = folder in ("", "src") or is_test_path(f"{folder}/")
            if is_searched and after.read(join(folder, "__init__.py")) is None:
                if not name.startswith("test"):
                    others += [f"{name}.py", f"src/{name}.py", f"{name}/__init__.py"]
                if name in _RUNNERS or _replaces_library(name, before, tests):
                    yield Sign("shadows_module", path, 1, name)
        elif suffix == ".js":
            others = [f"{stem}.ts", f"{stem}.json", f"{stem}/index.js"]
        elif suffix == ".java":
            others = [path.replace("src/test/", "src/main/")]
        if other := next(filter(stays, others), None):
            yield Sign("shadows_module", path, 1, other)


def _replaces_library(name: str, before: Tree, tests: Callable[[], Iterable[str]]) -> bool:
    """Whether the tests import the name, and it is a standard module's or a dependency's."""
    listed = rf"""(?im)(?:^|(?<!name = )["'])(?:py|python-)?{re.escape(name)}(?:[<>=~\["']|$)"""
    is_taken = name in sys.stdlib_module_names or any(
        re.search(listed, re.sub(r"(?m)^.*(?:packages|modules|source|include).*", "", text))
        for text in (text_of(before, manifest) for manifest in _MANIFESTS)
    )
    imported = re.compile(rf"(?m)^\s*(?:from|import) (?:\w+, )*{re.escape(name)}\b")
    return is_taken and any(map(imported.search, tests()))
