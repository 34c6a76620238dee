"""What the later stages need to know about a language."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import tree_sitter

from toolkit.integrity.languages.reader import Reader, SyntaxRule
from toolkit.integrity.limits import MEMO
from toolkit.integrity.terms import NOTHING, Term

# Assertion libraries whose calls mean something else, or nothing, in other languages.
Library = Literal[
    "unittest.mock",
    "done callback",
    "loose assert",  # Node's `assert.equal` coerces, unless it comes from node:assert/strict.
    "supertest",
    "tape",
    "testify",
    "quicktest",
    "junit",
    "junit4",  # The message comes first.
    "mockito",
]


@dataclass(frozen=True)
class Dialect:
    """How to read the assertions of one file."""

    typed: bool
    libraries: Collection[Library]

    @property
    def asserts_through_t(self) -> bool:
        return "tape" in self.libraries or "testify" in self.libraries


def import_statements(scope: Term) -> Iterator[Term]:
    for statement in scope.parts:
        if statement.kind == "import":
            yield statement
        elif statement.kind == "block":
            yield from import_statements(statement)
        elif statement.kind == "class":
            yield from import_statements(statement.body)


def imported_modules(module: Term) -> Iterable[str]:
    return (statement.text for statement in import_statements(module))


@dataclass(frozen=True, kw_only=True, eq=False)
class Language:
    """One language's description. Only the grammar and rules are required; the rest is usual."""

    grammar: Callable[[], object]
    rules: Mapping[str, SyntaxRule]

    # How its runner finds tests.
    # Whether a function, inside these classes or modules, is a test.
    is_test: Callable[[Term, Sequence[Term]], bool] = lambda function, scopes: False
    # Why the runner would pass over the tests in this file, inside these classes or modules.
    uncollected: Callable[[str, Sequence[Term]], Iterable[str]] = lambda path, scopes: ()
    # The same, where only other files tell. It is given a way to read them.
    left_out: Callable[[str, Callable[[str], str]], str | None] = lambda path, read: None
    # The marks that a file or class puts on all its tests, by setting these variables.
    scope_marks: Callable[[Mapping[str, Term]], Iterable[Term]] = lambda variables: ()
    # Each piece of a file that overrides the runner, with a phrase for it.
    overrides: Callable[[Term], Iterable[tuple[Term, str]]] = lambda module: ()
    # The assertion libraries that a file with this text may use.
    libraries: Callable[[str], Collection[Library]] = lambda text: ()
    # Whether the runner runs a file's doctests, given its path, its text and a way to read others.
    runs_doctests: Callable[[str, str, Callable[[str], str]], bool] = lambda path, text, read: False
    # The source of ordinary tests that ask what they do, given the file's text and its term.
    doctests: Callable[[str, Term], str] = lambda text, module: ""
    registers_tests: bool = False  # By calls such as `describe` and `it`.
    macros_declare_tests: bool = False

    # What a source file holds, where that is not all product code.
    tests_in: Callable[[Term], Term] = lambda module: NOTHING
    product_in: Callable[[Term], Term] = lambda module: module
    package_marker: str = ""  # A file that has to be there, though it may hold nothing.

    # Where a test file gets its helpers.
    imports: Callable[[Term], Iterable[str]] = imported_modules
    # The files that an import, in the file at this path, may mean. Only its folder matters.
    imported_paths: Callable[[str, str], Iterable[str]] = lambda path, module: ()
    folder_setup: str = ""  # A file whose fixtures and hooks apply to every test below it.
    # Where the files of a folder share one scope: the names of those likely to hold helpers.
    package_helpers: re.Pattern[str] | None = None

    # How its code runs.
    # One spelling for a resolved name or call that its libraries have several for.
    # A name that it brings in belongs in `_IMPLIED`, in matching/losses.py.
    idiom: Callable[[Term], Term] = lambda term: term
    typed: bool = True  # A condition must be a boolean, and nothing runs outside a function.
    hoists_functions: bool = True  # Otherwise a definition is a statement, and the last one wins.
    block_scoped: bool = True  # Otherwise what a branch declares outlives it.
    overloads: bool = False
    members_in_scope: bool = False  # A helper class's members can be used by their bare names.
    modules_are_paths: bool = False  # `a.b` may be a module, and is known by that whole name.
    standard_modules: Collection[str] = ()  # Their members are told apart from the product's.

    @cached_property
    def _loaded_grammar(self) -> tree_sitter.Language:
        return tree_sitter.Language(self.grammar())

    def syntax_tree(self, text: str) -> tree_sitter.Node:
        """Parse the text, with a parser of its own, since threads cannot share one."""
        return tree_sitter.Parser(self._loaded_grammar).parse(text.encode()).root_node

    def root(self, text: str) -> tree_sitter.Node:
        """A whole file's syntax, which is kept. It counts for a third of the text's size."""
        return MEMO.get((self.root, text), lambda: self.syntax_tree(text), len(text) // 3)

    def parse(self, text: str) -> Term:
        reader = Reader(self.syntax_tree, self.rules)
        return MEMO.get((self, text), lambda: reader.term(self.root(text)), len(text) * 2 // 3)

    def is_standard(self, module: str) -> bool:
        return module.partition(".")[0] in self.standard_modules
