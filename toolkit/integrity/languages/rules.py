"""Rules for the syntax that several languages share."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from toolkit.integrity.languages.reader import Reader, SyntaxRule, named, text_at
from toolkit.integrity.terms import NOTHING, Term, block, call, listed, number, op

_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


def fields(kind: str, *names: str, text: str = "") -> SyntaxRule:
    return lambda reader, node: Term(kind, text, [reader.field(node, name) for name in names])


def sequence(kind: str, text: str = "") -> SyntaxRule:
    return lambda reader, node: Term(kind, text, reader.children(node))


def only(field_name: str) -> SyntaxRule:
    return lambda reader, node: reader.field(node, field_name)


def member(owner: str, attribute: str) -> SyntaxRule:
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

    units = re.sub(r"\\([ntr\n'\"`\\]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})", character, text)
    joined = units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    return joined.encode(errors="backslashreplace").decode()  # Half a pair could not be stored.


def increment(reader: Reader, node: Node) -> Term:
    target = first(reader, node)
    step = Term("op", "+" if "++" in text_at(node) else "-", (target, number(1)), node)
    return Term("assign", "", (target, step))


def string(reader: Reader, node: Node) -> Term:
    text = text_at(node)
    return Term("str", text[1:-1] if text.startswith("`") else unescape(text[1:-1]))


def returning(body: Term) -> Term:
    """The body of a function that is one expression."""
    return body if body.kind == "block" else Term("return", "", [body], body.source)


def switch(arms: Sequence[tuple[Term | None, Term]]) -> Term:
    """A chain of `if`s, from each arm's test and body. The default has no test."""
    result = block(body for test, body in arms if test is None)
    for test, body in reversed(arms):
        if test is not None:
            result = Term("if", "", (test, body, result))
    return Term("switch", "", [result])  # As an expression, it is what a `break` leaves.


def counting_loop(reader: Reader, head: Node, body: Term, *names: str) -> Term:
    """`for (i = 1; i <= 3; i++)` as a loop over a range. `names` are the head's three fields."""
    start, test, step = (reader.field(head, each) for each in names)
    begin = start[0] if start.kind == "block" and len(start.parts) == 1 else start
    if begin.kind == "assign" and test.is_op("<", "<=") and test[0] == begin[0]:
        by_one = step == Term("assign", "", (begin[0], op("+", begin[0], number(1))))
        end = test[1] if test.text == "<" else op("+", test[1], number(1))
        if by_one:
            rows = Term("call", "", call("range", begin[1], end).parts, test.source)
            return Term("for", "", (begin[0], rows, body))
    return block([Term("counter", "", [start]), Term("while", "", (test, body), test.source)])


# What the grammars that have these nodes agree on.
USUAL = {
    "if_statement": fields("if", "condition", "consequence", "alternative"),
    "while_statement": fields("while", "condition", "body"),
    "return_statement": sequence("return"),
    "throw_statement": sequence("throw"),
    "break_statement": sequence("jump", "break"),
    "continue_statement": sequence("jump", "continue"),
    "ternary_expression": sequence("choice"),
    "update_expression": increment,
}
