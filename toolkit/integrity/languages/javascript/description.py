"""How the runners of JavaScript and TypeScript find tests and their helpers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from posixpath import dirname, join, normpath, splitext

import tree_sitter_javascript
import tree_sitter_typescript

from toolkit.integrity.languages.javascript.idioms import idiom
from toolkit.integrity.languages.javascript.syntax import RULES
from toolkit.integrity.languages.language import Language, Library
from toolkit.integrity.terms import Term


def _uncollected(path: str, scopes: Sequence[Term]) -> Iterator[str]:
    if not re.search(r"[._-](test|spec|cy)\.\w+$|(^|/)(__tests__/|test[.-])", path):
        yield "the file is not named like a test"


def _imported_paths(path: str, module: str) -> Iterator[str]:
    if module.startswith("."):
        target = normpath(join(dirname(path), module))
        yield target
        for stem in (target, splitext(target)[0], f"{target}/index"):
            yield from (stem + suffix for suffix in (".js", ".ts", ".tsx", ".mjs", ".cjs"))


def _libraries(text: str) -> set[Library]:
    libraries: set[Library] = {"done callback", "supertest", "tape"}
    if not re.search(r"assert/strict|\.strict\b|\bstrict( as|:) assert", text):
        libraries.add("loose assert")
    return libraries


LANGUAGE = Language(
    grammar=tree_sitter_javascript.language,
    rules=RULES,
    uncollected=_uncollected,
    libraries=_libraries,
    registers_tests=True,
    imported_paths=_imported_paths,
    idiom=idiom,
    typed=False,
)
TYPESCRIPT = replace(LANGUAGE, grammar=tree_sitter_typescript.language_typescript)
TSX = replace(LANGUAGE, grammar=tree_sitter_typescript.language_tsx)
