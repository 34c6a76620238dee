"""Markdown as a person saw it on GitHub: without what its rendering hides."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

MARKDOWN = MarkdownIt("commonmark", {"store_labels": True, "inline_definitions": True})
MARKDOWN.enable("table")
# Characters with no glyph, which a model still reads. Joiners stay, since scripts need them.
INVISIBLE = re.compile(
    "[\0-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e0fff]"
)
OPENER = re.compile(r"<!--(?!-?>)|<\?|<!\[CDATA\[|<![A-Za-z]")
MARK = "\u2063"  # One of those characters, so the text has none of its own.
MARKED = re.compile(rf"{MARK}(\d+){MARK}")
FENCE_INFO = re.compile(r"((?:`{3,}|~{3,})\s*\S*).*")


def visible(text: str) -> str:
    """No HTML comments, unused link definitions or invisible characters. Code keeps its own."""
    text = INVISIBLE.sub("", re.sub(r"\r\n?", "\n", text))
    text = _without_definitions(_without_comments(text))
    return re.sub(r"\A\s*\n", "", text).rstrip()


def split_quotes(text: str) -> tuple[str, str]:
    """What it quotes with `>`, and the rest."""
    lines = text.split("\n")
    quotes = (t.map for t in MARKDOWN.parse(text) if t.type == "blockquote_open" and t.map)
    quoted = {at for start, end in quotes for at in range(start, end)}
    inside = "\n".join(line for at, line in enumerate(lines) if at in quoted)
    return inside, "\n".join(line for at, line in enumerate(lines) if at not in quoted).strip()


def _without_comments(text: str) -> str:
    """Each opener is marked with its place, and the parser tells which of the marks are shown."""
    marked = OPENER.sub(lambda found: f"{found[0]}{MARK}{found.start()}{MARK}", text)
    tokens = _flat(MARKDOWN.parse(marked))
    texts = (t.content for t in tokens if t.type in ("text", "code_inline", "code_block", "fence"))
    shown = {int(place) for each in texts for place in MARKED.findall(each)}
    kept, at = [], 0
    for opener in OPENER.finditer(text):
        if opener.start() >= at and opener.start() not in shown:
            closer = "-->" if opener[0] == "<!--" else ">"
            end = text.find(closer, opener.end())
            kept.append(text[at : opener.start()])
            at = len(text) if end < 0 else end + len(closer)
    return "".join(kept) + text[at:]


def _without_definitions(text: str) -> str:
    """`[//]: # (words)` is Markdown's own way to a comment, and so are words after a fence."""
    tokens = MARKDOWN.parse(text)
    used = {token.meta.get("label") for token in _flat(tokens) if token.type != "definition"}
    lines: list[str | None] = [*text.split("\n")]
    for token in tokens:
        start, end = token.map or (0, 0)
        if token.type == "fence":
            lines[start] = FENCE_INFO.sub(r"\1", lines[start] or "")
        elif token.type == "definition" and token.meta["id"] in used:
            used.remove(token.meta["id"])  # Only the first of a name counts.
        elif token.type == "definition":
            lines[start:end] = [None] * (end - start)
    return "\n".join(line for line in lines if line is not None)


def _flat(tokens: list[Token]) -> Iterator[Token]:
    """With those inside a line, but not an image's description, which is not shown."""
    for token in tokens:
        yield from token.children or () if token.type == "inline" else (token,)
