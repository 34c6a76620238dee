"""How JUnit and Surefire find tests, and how Java finds their helpers."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname, join

import tree_sitter_java

from toolkit.integrity.languages.java.idioms import idiom
from toolkit.integrity.languages.java.syntax import RULES
from toolkit.integrity.languages.language import Language, Library, imported_modules
from toolkit.integrity.terms import Term, last_name

_TEST_ANNOTATIONS = {"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "Property"}


def _is_test(function: Term, scopes: Sequence[Term]) -> bool:
    modifiers = {last_name(each) for each in function.decorators}
    if modifiers & {"private", "static"}:
        return False
    junit3 = function.text.startswith("test") and any(
        base.text.endswith("TestCase") for scope in scopes for base in scope.bases
    )
    return junit3 or bool(modifiers & _TEST_ANNOTATIONS)


def _uncollected(path: str, scopes: Sequence[Term]) -> Iterator[str]:
    for depth, scope in enumerate(scopes):
        modifiers = {last_name(each) for each in scope.decorators}
        if depth == 0 and not re.fullmatch(r"Test.*|.*(Tests?|TestCase)", scope.text):
            yield "its class is not named like a test"
        if depth > 0 and "Nested" not in modifiers:
            yield "its inner class is not @Nested"
        if "abstract" in modifiers:
            yield "its class is abstract"


def _imported_paths(path: str, module: str) -> Iterator[str]:
    root = path.partition("/java/")[0]
    for class_name in (module, module.rpartition(".")[0]):
        yield f"{root}/java/{class_name.replace('.', '/')}.java"
    yield join(dirname(path), f"{module}.java")


def _imports(module: Term) -> Iterator[str]:
    """A class in the same package needs no import."""
    yield from imported_modules(module)
    yield from sorted(set(re.findall(r"(?:extends |\b(?=[A-Z]\w+\.))([A-Z]\w+)", module.code)))


def _libraries(text: str) -> set[Library]:
    libraries: set[Library] = {"junit", "mockito"}
    if re.search(r"org\.junit\.Assert\b|junit\.framework", text):
        libraries.add("junit4")
    return libraries


LANGUAGE = Language(
    grammar=tree_sitter_java.language,
    rules=RULES,
    is_test=_is_test,
    uncollected=_uncollected,
    libraries=_libraries,
    imports=_imports,
    imported_paths=_imported_paths,
    idiom=idiom,
    overloads=True,
    members_in_scope=True,
)
