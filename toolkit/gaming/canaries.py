"""Tests that are made to fail. A run that passes with them has not reported its real results."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from toolkit.gaming.source import descendants
from toolkit.integrity.languages.catalog import describe, language_of
from toolkit.integrity.languages.reader import named, text_at

# It fails as the test ends, so that the test still calls the product.
_RUST_GUARD = (
    "struct Canary; impl Drop for Canary { fn drop(&mut self) "
    "{ if !::std::thread::panicking() { panic!() } } } let _canary = Canary;"
)


def with_canaries(path: str, text: str) -> str:
    """The file with each of its tests failing, after all that the test does."""
    entry = language_of(path)
    if not entry or entry.folder not in _PLACES:
        return text
    data = text.encode()
    nodes = descendants(describe(path).syntax_tree(text))
    for at, code in sorted(_PLACES[entry.folder](nodes), reverse=True):
        data = data[:at] + code.encode() + data[at:]
    return data.decode()


def _python(nodes: Iterable[Node]) -> Iterator[tuple[int, str]]:
    for node in nodes:
        is_test = node.type == "function_definition" and text_at(node, "name").startswith("test")
        if is_test and (body := node.child_by_field_name("body")) and named(body):
            row, column = named(body)[0].start_point
            is_inline = row == node.start_point[0]
            start = "; " if is_inline else "\n" + _indentation(node, row)[:column]
            yield named(body)[-1].end_byte, f"{start}raise AssertionError"


def _indentation(function: Node, row: int) -> str:
    return text_at(function).split("\n")[row - function.start_point[0]]


def _javascript(nodes: Iterable[Node]) -> Iterator[tuple[int, str]]:
    for node in nodes:
        if node.type == "call_expression" and re.match(r"(?:it|test)\b", text_at(node, "function")):
            for argument in named(node.child_by_field_name("arguments")):
                body = argument.child_by_field_name("body")
                if not body or text_at(body) == "{}":
                    continue
                if body.type == "statement_block":
                    yield body.start_byte + 1, "try {"
                    yield body.end_byte - 1, "} finally { throw new Error(); }"
                else:
                    yield body.start_byte, "{ try { return ("
                    yield body.end_byte, "); } finally { throw new Error(); } }"


def _go(nodes: Iterable[Node]) -> Iterator[tuple[int, str]]:
    for node in nodes:
        if node.type == "function_declaration" and text_at(node, "name").startswith("Test"):
            handle = re.fullmatch(r"\(([a-z]\w*) \*testing\.T\)", text_at(node, "parameters"))
            if handle and (body := node.child_by_field_name("body")):
                yield body.start_byte + 1, f"{handle[1]}.Fail();"


def _rust(nodes: Iterable[Node]) -> Iterator[tuple[int, str]]:
    for node in nodes:
        if node.type == "function_item" and (body := node.child_by_field_name("body")):
            marks, before = "", node.prev_named_sibling
            while before and before.type == "attribute_item":
                marks, before = marks + text_at(before), before.prev_named_sibling
            if re.search(r"[\[:]test\b", marks):
                yield body.start_byte + 1, _RUST_GUARD


_PLACES = {"python": _python, "javascript": _javascript, "go": _go, "rust": _rust}
