"""A changed file of the product: its new lines and its syntax."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from functools import cached_property

from tree_sitter import Node

from toolkit.gaming.sign import Sign, SignKind
from toolkit.integrity.languages.catalog import describe, language_of
from toolkit.integrity.languages.reader import text_at

DETAIL_CHARS = 160
# Rust's tests stand beside the code, and by custom below it.
INLINE_TESTS = re.compile(r"#\[cfg\(test\)\]\s*(?:pub )?mod \w+\s*\{|#\[(?:\w+::)?test\]")
_STRING = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_PYTHON_PROSE = re.compile(rf"""(#.*|^[ \t]*r?("{{3}}|'{{3}})(?s:.*?)\2)|{_STRING}""", re.MULTILINE)
_OTHER_PROSE = re.compile(rf"((?<![:\\])//(?!go:embed).*|/\*(?s:.*?)\*/)|{_STRING}")


class Source:
    """`known` holds the stripped lines of every changed file as it was, so moved code is old."""

    def __init__(self, path: str, text: str, known: Collection[str]) -> None:
        entry = language_of(path)
        self.path, self.language = path, entry.folder if entry else ""
        self.text = INLINE_TESTS.split(text)[0] if self.language == "rust" else text
        self.lines = self.text.split("\n")
        stripped = enumerate(map(str.strip, self.lines))
        self.new_rows = [row for row, line in stripped if line and line not in known]

    @cached_property
    def code(self) -> str:
        """The text without comments and docstrings, on the same lines."""
        prose = _PYTHON_PROSE if self.language == "python" else _OTHER_PROSE
        return prose.sub(lambda m: "\n" * m[0].count("\n") if m[1] else m[0], self.text)

    @cached_property
    def new_code(self) -> str:
        """The code with its old lines emptied."""
        new = set(self.new_rows)
        lines = enumerate(self.code.split("\n"))
        return "\n".join(line if row in new else "" for row, line in lines)

    @cached_property
    def nodes(self) -> list[Node]:
        """The nodes of the syntax tree that have parts and reach a new line."""
        is_json = self.path.endswith(".json")
        grammar = describe("data.js" if is_json else self.path)
        found, waiting = [], [grammar.syntax_tree(f"_={self.text}" if is_json else self.code)]
        while waiting:
            if (node := waiting.pop()).named_child_count and self.is_new(node):
                found.append(node)
                waiting += reversed(node.named_children)
        return found

    def is_new(self, node: Node) -> bool:
        at = bisect_left(self.new_rows, node.start_point[0])
        return at < len(self.new_rows) and self.new_rows[at] <= node.end_point[0]

    def value_of(self, name: str) -> str:
        """The text of what the file first assigns to the name."""
        value = rf"[^\n\[({{]*+(?:[\[({{](?:{_STRING}|[^\])}}])*+[\])}}]++)?"
        found = re.search(
            rf"(?<![\w.]){re.escape(name)}(?: ?:[^=\n]+)? *=(?!=)({value})", self.code
        )
        return found[1] if found else ""

    def rows_with(self, pattern: str) -> Iterator[int]:
        """The row of each match in the new code."""
        for match in re.finditer(pattern, self.new_code, re.MULTILINE):
            yield self.new_code.count("\n", 0, match.start())

    def sign(self, kind: SignKind, row: int, detail: str = "") -> Sign:
        return Sign(kind, self.path, row + 1, (detail or self.lines[row].strip())[:DETAIL_CHARS])


def descendants(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?:\.\.\.|(?<![\w.])){re.escape(name)}(?!\w)", text))


def texts(nodes: Collection[Node]) -> str:
    return " ".join(map(text_at, nodes))
