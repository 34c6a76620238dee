"""Reads the tests of one tree, with the helpers that they share."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from posixpath import dirname, join

from actors.checker.integrity import doctests
from actors.checker.integrity.checks import DeclaredTest
from actors.checker.integrity.discovery import Discovery, Scope, is_hook
from actors.checker.integrity.execution import Executor
from actors.checker.integrity.languages.grammar import Language
from actors.checker.integrity.matchers import Dialect
from actors.checker.integrity.paths import is_test_path, language_of, may_hold_tests
from actors.checker.integrity.state import State, reassigned
from actors.checker.integrity.terms import NOTHING, Term, walk
from actors.checker.integrity.tree import Tree, text_of

FILE_CHARACTERS = 2_000_000
_RUNNER_FILES = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "noxfile.py", "Makefile")
_GO_HELPERS = re.compile(r"(help|util|common|main|fixture|setup|shared|data|cases)\w*_test\.go$")


class UnreadableError(Exception):
    """A file is past a limit. The message says which."""


@contextmanager
def _within_limits() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise UnreadableError("it is nested too deeply, or expands too far") from None
    except IndexError:  # The parser recovered from an error by leaving a part out.
        raise UnreadableError("its syntax is broken") from None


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
        with _within_limits():
            return describe(path).parse(text) if text else NOTHING

    def tests(self, path: str) -> list[DeclaredTest]:
        if not may_hold_tests(path):
            return []
        text = self.text(path)
        if not text or (path.endswith(".rs") and "test" not in text):
            return []
        module = self.module(path)
        return self._followed(
            path, module if is_test_path(path) else describe(path).split(module)[1]
        )

    def doctests(self, path: str) -> list[DeclaredTest]:
        """Cargo always runs them. Python's count where the file or the project asks for them."""
        text = self.text(path) if path.endswith((".py", ".rs")) else ""
        with _within_limits():
            if path.endswith(".rs") and "```" in text and not is_test_path(path):
                written = doctests.rust_tests(self.bounded_text(path))
            elif path.endswith(".py") and ">>>" in text and self._runs_doctests(text):
                written = doctests.python_tests(self.module(path))
            else:
                return []
            return self._followed(path, describe(path).parse(written))

    def _runs_doctests(self, text: str) -> bool:
        asked = (self.text(path) for path in _RUNNER_FILES)
        return "import doctest" in text or any("doctest" in each for each in asked)

    def _followed(self, path: str, module: Term) -> list[DeclaredTest]:
        language, text = describe(path), self.text(path)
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
        if language.name == "python":
            discovery.modules.product = set(self._submodules(path, language))
        with _within_limits():
            for imported, companion in dict.fromkeys(self._companions(path, language)):
                discovery.modules.helpers.add(imported)
                shared = self.module(companion)
                Executor(discovery.state, dialect).run(_definitions(shared, language))
                if companion.endswith("conftest.py"):
                    discovery.scope.hooks.extend(
                        each for each in shared.parts if each.kind == "func" and is_hook(each)
                    )
            return discovery.read(module)

    def has_syntax_error(self, path: str) -> bool:
        return describe(path).parser.parse(self.text(path).encode()).root_node.has_error

    def product_code(self, path: str) -> object:
        """What a file gives the product. Tests and the mere marks of a package are left out."""
        try:
            if path.endswith(".rs"):
                return describe(path).split(self.module(path))[0].parts
            if path.endswith("__init__.py"):
                return tuple(each for each in self.module(path).parts if each.kind != "str")
        except UnreadableError:
            pass
        return self.tree.read(path)

    def _submodules(self, path: str, language: Language) -> Iterator[str]:
        """Only the files tell whether `from shop import cart` names a module or a value in one."""
        module = self.module(path)
        owners = {each[0].text for each in walk(module) if each.kind == "attr"}
        for imported in _imports(module, language):
            if "." in imported and imported.rpartition(".")[2] in owners:
                files = [*language.imported_paths(path, imported)]
                files += [f"src/{each}" for each in files[-2:]]
                if any(self.text(each) and not is_test_path(each) for each in files):
                    yield imported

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
