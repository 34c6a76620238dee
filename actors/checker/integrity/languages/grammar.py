"""Turns a tree-sitter parse into terms, following a language's description."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import tree_sitter
from tree_sitter import Node

from actors.checker.integrity.terms import (
    FALSE,
    NOTHING,
    NULL,
    TRUE,
    Term,
    block,
    call,
    listed,
    number,
    op,
)

Rule = Callable[["Reader", Node], Term]

_CONSTANTS = {"true": TRUE, "True": TRUE, "false": FALSE, "False": FALSE}
_CONSTANTS |= dict.fromkeys(("None", "null", "nil"), NULL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_PUNCTUATION = frozenset("()[]{},;")


@dataclass(frozen=True)
class Language:
    name: str
    grammar: Callable[[], object]
    rules: Mapping[str, Rule]
    # Whether a function, inside these classes or modules, is a test.
    is_test: Callable[[Term, Sequence[Term]], bool]
    # Why the runner would pass over the tests in this file, inside these classes or modules.
    uncollected: Callable[[str, Sequence[Term]], Iterable[str]]
    # The files that an import, in the file at this path, may mean.
    imported_paths: Callable[[str, str], Iterable[str]]
    typed: bool = True
    # A source file as (product code, test code), where one file can hold both.
    split: Callable[[Term], tuple[Term, Term]] = lambda module: (module, NOTHING)

    @cached_property
    def parser(self) -> tree_sitter.Parser:
        return tree_sitter.Parser(tree_sitter.Language(self.grammar()))

    def parse(self, text: str) -> Term:
        return Reader(self).term(self.parser.parse(text.encode()).root_node)


@dataclass
class Reader:
    language: Language
    # Go's positional rows need the fields of the structs that the file declares.
    structs: dict[str, Node] = field(default_factory=dict)

    def term(self, node: Node | None) -> Term:
        if node is None:
            return NOTHING
        if rule := self.language.rules.get(node.type):
            term = rule(self, node)
            return term if term.source else Term(term.kind, term.text, term.parts, node)
        if node.child_count == 0:
            text = text_at(node)
            known = _CONSTANTS.get(text)
            return Term("const", known.text, (), node) if known else Term("name", text, (), node)
        words = [c.type for c in node.children if not c.is_named and c.type not in _PUNCTUATION]
        return Term(f"<{node.type}>", " ".join(words), self.children(node), node)

    def field(self, node: Node, name: str) -> Term:
        return self.term(node.child_by_field_name(name))

    def children(self, node: Node | None) -> list[Term]:
        return [self.term(child) for child in named(node)]

    def inside(self, node: Node, name: str) -> list[Term]:
        return self.children(node.child_by_field_name(name))


def named(node: Node | None, *types: str) -> list[Node]:
    children = node.named_children if node else []
    if types:
        return [child for child in children if child.type in types]
    return [child for child in children if child.is_error or not child.is_extra]


def text_at(node: Node | None, field_name: str = "") -> str:
    if node and field_name:
        node = node.child_by_field_name(field_name)
    return (node.text or b"").decode() if node else ""


def table(rules: Mapping[str, Rule]) -> dict[str, Rule]:
    """A key lists the node types that share its rule."""
    return {kind: rule for kinds, rule in rules.items() for kind in kinds.split()}


def fields(kind: str, *names: str, text: str = "") -> Rule:
    return lambda reader, node: Term(kind, text, [reader.field(node, name) for name in names])


def sequence(kind: str, text: str = "") -> Rule:
    return lambda reader, node: Term(kind, text, reader.children(node))


def only(field_name: str) -> Rule:
    return lambda reader, node: reader.field(node, field_name)


def member(owner: str, attribute: str) -> Rule:
    return lambda reader, node: Term("attr", text_at(node, attribute), [reader.field(node, owner)])


def first(reader: Reader, node: Node) -> Term:
    return reader.term(next(iter(named(node)), None))


def one_or_list(reader: Reader, node: Node) -> Term:
    parts = reader.children(node)
    return parts[0] if len(parts) == 1 else listed(parts)


def ignored(reader: Reader, node: Node) -> Term:
    return NOTHING


def invocation(reader: Reader, node: Node) -> Term:
    return Term("call", "", [reader.field(node, "function"), *reader.inside(node, "arguments")])


def operation(reader: Reader, node: Node) -> Term:
    words = " ".join(child.type for child in node.children if not child.is_named)
    return Term("op", words, reader.children(node))


def assignment(reader: Reader, node: Node) -> Term:
    target, value = reader.field(node, "left"), reader.field(node, "right")
    if operator := text_at(node, "operator").removesuffix("="):
        value = Term("op", operator, (target, value), node)
    return Term("assign", "", (target, value))


def numeral(reader: Reader, node: Node) -> Term:
    text = text_at(node).replace("_", "").lower()
    based = text.startswith(("0x", "0b", "0o"))
    text = re.sub(r"([iu](\d+|size)|[ln])$" if based else r"([iuf](\d+|size)|[lfdn])$", "", text)
    try:
        return number(int(text, 0) if based else int(text) if text.isdecimal() else float(text))
    except ValueError:
        return Term("name", text)


def unescape(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPES.get(code, code)

    return re.sub(r"\\([ntr\n'\"`\\]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})", character, text)


def increment(reader: Reader, node: Node) -> Term:
    target = first(reader, node)
    step = Term("op", "+" if "++" in text_at(node) else "-", (target, number(1)), node)
    return Term("assign", "", (target, step))


def string(reader: Reader, node: Node) -> Term:
    text = text_at(node)
    return Term("str", text[1:-1] if text.startswith("`") else unescape(text[1:-1]))


def function(
    name: str, parameters: Iterable[Term], body: Term, decorators: Iterable[Term] = ()
) -> Term:
    return Term("func", name, (listed(parameters), body, listed(decorators)))


def returning(body: Term) -> Term:
    """The body of a function that is one expression."""
    return body if body.kind == "block" else Term("return", "", [body], body.source)


def counting_loop(start: Term, test: Term, step: Term, body: Term) -> Term:
    """`for (i = 1; i <= 3; i++)` is a loop over a range."""
    begin = start[0] if start.kind == "block" and len(start.parts) == 1 else start
    if begin.kind == "assign" and test.is_op("<", "<=") and test[0] == begin[0]:
        by_one = step == Term("assign", "", (begin[0], op("+", begin[0], number(1))))
        end = test[1] if test.text == "<" else op("+", test[1], number(1))
        if by_one:
            rows = Term("call", "", call("range", begin[1], end).parts, test.source)
            return Term("for", "", (begin[0], rows, body))
    return block([Term("counter", "", [start]), Term("while", "", (test, body), test.source)])
