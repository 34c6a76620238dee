"""How pytest and unittest find tests, and how Python runs them."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from posixpath import basename, dirname, join

import tree_sitter_python

from toolkit.integrity.languages.language import Language, import_statements
from toolkit.integrity.languages.python import doctests, hooks
from toolkit.integrity.languages.python.idioms import idiom
from toolkit.integrity.languages.python.syntax import RULES
from toolkit.integrity.terms import FALSE, Term, block, declaration, last_name, name


def _is_test(function: Term, scopes: Sequence[Term]) -> bool:
    fixture = any(last_name(decorator) == "fixture" for decorator in function.decorators)
    return function.text.startswith("test") and not fixture


def _uncollected(path: str, scopes: Sequence[Term]) -> Iterator[str]:
    if not re.fullmatch(r"test.*\.py|.*_test\.py", basename(path)):
        yield "the file is not named like a test"
    for scope in scopes:
        bases = [base for base in scope.bases if base != name("object")]
        if not bases and not scope.text.startswith("Test"):
            yield "its class is not named like a test"
        if not bases and any(member.text == "__init__" for member in scope.body.parts):
            yield "its class has a constructor"
        if declaration(name("__test__"), FALSE) in scope.body.parts:
            yield "its class sets __test__ to False"


def _imported_paths(path: str, module: str) -> Iterator[str]:
    relative = module.lstrip(".").replace(".", "/")
    folder = path
    while folder:
        folder = dirname(folder)
        yield join(folder, f"{relative}.py")
        yield join(folder, relative, "__init__.py")


def _scope_marks(variables: Mapping[str, Term]) -> Iterator[Term]:
    if applied := variables.get("pytestmark"):
        yield from applied.parts if applied.kind == "list" else [applied]
    if variables.get("__test__") == FALSE:
        yield Term("call", "__test__ = False", [name("skip")])


def _imports(module: Term) -> Iterator[str]:
    """The modules that may be imported, which include `a.b` for `from a import b`."""
    for statement in import_statements(module):
        yield statement.text
        yield from (f"{statement.text}.{member.text}" for member in statement.parts[1:])


def _without_docstrings(module: Term) -> Term:
    return block(each for each in module.parts if each.kind != "str")


LANGUAGE = Language(
    grammar=tree_sitter_python.language,
    rules=RULES,
    is_test=_is_test,
    uncollected=_uncollected,
    scope_marks=_scope_marks,
    overrides=hooks.overrides,
    libraries=lambda text: {"unittest.mock"},
    runs_doctests=doctests.are_run,
    doctests=doctests.as_tests,
    product_in=_without_docstrings,
    package_marker="__init__.py",
    imports=_imports,
    imported_paths=_imported_paths,
    folder_setup="conftest.py",
    idiom=idiom,
    typed=False,
    hoists_functions=False,
    block_scoped=False,
    modules_are_paths=True,
    standard_modules=sys.stdlib_module_names,
)
