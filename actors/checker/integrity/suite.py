"""Reads the tests of one tree, with the helpers that they share."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from importlib import import_module
from posixpath import dirname, join

from actors.checker.integrity.assertions import Dialect
from actors.checker.integrity.checks import DeclaredTest
from actors.checker.integrity.discovery import Discovery, Scope, is_hook
from actors.checker.integrity.execution import Executor
from actors.checker.integrity.languages.grammar import Language
from actors.checker.integrity.paths import is_test_path, language_of
from actors.checker.integrity.state import State, reassigned
from actors.checker.integrity.terms import NOTHING, Term
from actors.checker.integrity.tree import Tree, text_of

FILE_CHARACTERS = 2_000_000
_GO_HELPERS = re.compile(r"(help|util|common|main|fixture|setup|shared|data|cases)\w*_test\.go$")


class UnreadableError(Exception):
    """A file is past a limit. The message says which."""


def describe(path: str) -> Language:
    """Grammars are loaded only for the languages that changed."""
    language = language_of(path) or ""
    typescript = language in ("typescript", "tsx")
    module = import_module(f"{__package__}.languages.{'javascript' if typescript else language}")
    description: Language = getattr(module, language.upper() if typescript else "LANGUAGE")
    return description


class Suite:
    def __init__(self, tree: Tree, changed: Collection[str]) -> None:
        self.tree = tree
        self.changed = changed
        self.text = cache(lambda path: text_of(tree, path))
        self.paths = cache(tree.paths)
        self.module = cache(self._parse)

    def bounded_text(self, path: str) -> str:
        text = self.text(path)
        if len(text) > FILE_CHARACTERS:
            raise UnreadableError(f"it is longer than {FILE_CHARACTERS:,} characters")
        return text

    def _parse(self, path: str) -> Term:
        text = self.bounded_text(path)
        try:
            return describe(path).parse(text) if text else NOTHING
        except RecursionError:
            raise UnreadableError("it is nested too deeply") from None
        except IndexError:  # The parser recovered from an error by leaving a part out.
            raise UnreadableError("its syntax is broken") from None

    def tests(self, path: str) -> list[DeclaredTest]:
        text = self.text(path)
        if not text or (path.endswith(".rs") and "test" not in text):
            return []
        language, module = describe(path), self.module(path)
        if not is_test_path(path):
            module = language.split(module)[1]
        dialect = Dialect(
            language.name,
            language.typed,
            message_first=bool(re.search(r"org\.junit\.Assert\b|junit\.framework", text)),
            loose_equal=language.name == "javascript"
            and not re.search(r"assert/strict|\.strict\b|\bstrict( as|:) assert", text),
        )
        discovery = Discovery(
            path, language, dialect, State(language.typed, reassigned(module)), Scope()
        )
        try:
            for imported, companion in dict.fromkeys(self._companions(path, language)):
                discovery.helper_modules.add(imported)
                shared = self.module(companion)
                Executor(discovery.state, dialect).run(_definitions(shared, language))
                if companion.endswith("conftest.py"):
                    discovery.scope.hooks.extend(
                        each for each in shared.parts if each.kind == "func" and is_hook(each)
                    )
            return discovery.read(module)
        except RecursionError:
            raise UnreadableError("it is nested too deeply, or expands too far") from None
        except IndexError:
            raise UnreadableError("its syntax is broken") from None

    def product_code(self, path: str) -> object:
        """A Rust file without its tests."""
        try:
            return describe(path).split(self.module(path))[0]
        except UnreadableError:
            return self.text(path)

    def _companions(self, path: str, language: Language) -> Iterator[tuple[str, str]]:
        """The test files whose definitions this one can use, each with its name in an import."""
        candidates = [
            (module, candidate)
            for module in _imports(self.module(path), language)
            for candidate in language.imported_paths(path, module)
        ]
        if language.name == "python":
            folders = _ancestors(path)
            candidates[:0] = [("", join(folder, "conftest.py")) for folder in folders]
        if language.name == "go":
            siblings = [*self.changed, *filter(_GO_HELPERS.search, self.paths())]
            candidates += [
                ("", each) for each in sorted(siblings) if dirname(each) == dirname(path)
            ]
        for module, candidate in candidates:
            shared = candidate != path and is_test_path(candidate) and language_of(candidate)
            if shared and self.text(candidate):
                yield module, candidate


def _ancestors(path: str) -> list[str]:
    folders = path.split("/")[:-1]
    return ["/".join(folders[:depth]) for depth in range(len(folders) + 1)]


def _imports(module: Term, language: Language) -> Iterator[str]:
    for statement in module.parts:
        if statement.kind == "import":
            yield statement.text
            if language.name == "python" and len(statement.parts) == 2:
                yield f"{statement.text}.{statement[1].text}"
        elif statement.kind == "block":
            yield from _imports(statement, language)
        elif statement.kind == "class" and language.name == "rust":
            yield from _imports(statement[1], language)
    if language.name == "java":  # A class in the same package needs no import.
        yield from sorted(set(re.findall(r"(?:extends |\b(?=[A-Z]\w+\.))([A-Z]\w+)", module.code)))


def _definitions(module: Term, language: Language) -> Term:
    if language.name != "java":
        return module
    members = [member for each in module.parts if each.kind == "class" for member in each[1].parts]
    return module.having([*module.parts, *members])
