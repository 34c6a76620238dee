"""Reads the tests of one tree, with the helpers that they share."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from posixpath import basename, dirname

from toolkit.integrity.claims.expectations import DeclaredTest, uncollected
from toolkit.integrity.interpreter.declarations import is_hook
from toolkit.integrity.interpreter.discovery import Discovery, SuiteScope
from toolkit.integrity.interpreter.execution import Executor
from toolkit.integrity.interpreter.state import FlowState, reassigned
from toolkit.integrity.languages.catalog import describe, language_of
from toolkit.integrity.languages.language import Dialect, Language
from toolkit.integrity.limits import FILE_CHARACTERS, MEMO, FileLimitError, within_limits
from toolkit.integrity.paths import is_test_path, may_hold_tests
from toolkit.integrity.terms import NOTHING, Term, walk
from toolkit.integrity.tree import Tree, text_of


class Suite:
    def __init__(self, tree: Tree, changed: Collection[str]) -> None:
        self.tree = tree
        self.changed = changed
        self.text = cache(lambda path: text_of(tree, path))
        self.paths = cache(tree.paths)
        self.module = cache(self._parse)
        self._matching = cache(lambda pattern: list(filter(pattern.search, self.paths())))

    def bounded_text(self, path: str) -> str:
        text = self.text(path)
        if len(text) > FILE_CHARACTERS:
            raise FileLimitError(f"it is longer than {FILE_CHARACTERS:,} characters")
        return text

    def _parse(self, path: str) -> Term:
        text = self.bounded_text(path)
        with within_limits():
            return describe(path).parse(text) if text else NOTHING

    def tests(self, path: str) -> list[DeclaredTest]:
        if not may_hold_tests(path) or not self.text(path):
            return []
        if is_test_path(path):
            return self._followed(path, self.module(path))
        if "test" not in self.text(path):  # Saves parsing most source files.
            return []
        return self._followed(path, describe(path).tests_in(self.module(path)))

    def tests_and_doctests(self, path: str) -> list[DeclaredTest]:
        return self.tests(path) + self._doctests(path)

    def _doctests(self, path: str) -> list[DeclaredTest]:
        entry = language_of(path)
        if not entry or not entry.doctest_sign or entry.doctest_sign not in self.text(path):
            return []
        language, text = describe(path), self.text(path)
        if not language.runs_doctests(path, text, self.text):
            return []
        with within_limits():
            written = language.doctests(text, self.module(path))
            return self._followed(path, language.parse(written))

    def has_syntax_error(self, path: str) -> bool:
        return describe(path).root(self.text(path)).has_error

    def product_code(self, path: str) -> object:
        """What a file gives the product. Tests and the mere marks of a package are left out."""
        entry = language_of(path)
        if entry and (entry.inline_tests or basename(path) == describe(path).package_marker):
            with suppress(FileLimitError):
                return describe(path).product_in(self.module(path)).parts
        return self.tree.read(path)

    def _followed(self, path: str, module: Term) -> list[DeclaredTest]:
        """The tests in a part of the file. Only a new text or helper costs time."""
        language = describe(path)
        reason = language.left_out(path, self.text)
        modules = {f"product {each}": True for each in self._product_modules(path)}

        def follow() -> list[DeclaredTest]:
            dialect = Dialect(language.typed, language.libraries(self.text(path)))
            state, scope = FlowState(language, dialect, _gathered(reassigned, module)), SuiteScope()
            state.bypasses += [uncollected(reason)] if reason else []
            for imported, companion in companions:
                modules[f"helpers {imported}"] = True
                shared = self.module(companion)
                Executor(state, {}).run(_definitions(shared, language))
                if basename(companion) == language.folder_setup:
                    scope.hooks.extend(filter(is_hook, shared.parts))
            return Discovery(path, state, modules, scope).read(module)

        with within_limits():
            companions = {each: self.text(each[1]) for each in self._companions(path)}
            key = (path, self.text(path), module, reason, *modules, *companions.items())
            return MEMO.get(key, follow)

    def _product_modules(self, path: str) -> Iterator[str]:
        """The imports that are modules: only the files tell that of `from shop import cart`."""
        language, module = describe(path), self.module(path)
        if not language.modules_are_paths:
            return
        owners = _gathered(_owners, module)
        for imported in language.imports(module):
            if "." in imported and imported.rpartition(".")[2] in owners:
                near = language.imported_paths(path, imported)
                in_src = language.imported_paths("src/", imported)
                if any(self.text(each) and not is_test_path(each) for each in (*near, *in_src)):
                    yield imported

    def _companions(self, path: str) -> Iterator[tuple[str, str]]:
        """The test files whose definitions this one can use, each with its name in an import."""
        language = describe(path)
        candidates = [("", each) for each in _test_code(self._in_scope(path))]
        for module in language.imports(self.module(path)):
            find = partial(_test_code, language.imported_paths(path, module))
            candidates += [(module, e) for e in MEMO.get((language, dirname(path), module), find)]
        return ((module, each) for module, each in candidates if each != path and self.text(each))

    def _in_scope(self, path: str) -> Iterator[str]:
        """The files that a test file can use without importing them."""
        language = describe(path)
        if language.folder_setup:
            folders = path.split("/")[:-1]
            for depth in range(len(folders) + 1):
                yield "/".join([*folders[:depth], language.folder_setup])
        if language.package_helpers:
            likely = [*self.changed, *self._matching(language.package_helpers)]
            yield from sorted(each for each in likely if dirname(each) == dirname(path))


def _test_code(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if is_test_path(path) and language_of(path)]


def _gathered(find: Callable[[Term], set[str]], module: Term) -> set[str]:
    """What is found in each statement. One that an edit left is not searched again."""
    return set[str]().union(*(MEMO.get((find, e), partial(find, e)) for e in module.parts))


def _owners(statement: Term) -> set[str]:
    return {each[0].text for each in walk(statement) if each.kind == "attr"}


def _definitions(module: Term, language: Language) -> Term:
    if not language.members_in_scope:
        return module
    classes = [each for each in module.parts if each.kind == "class"]
    return module.having([*module.parts, *(part for each in classes for part in each.body.parts)])
