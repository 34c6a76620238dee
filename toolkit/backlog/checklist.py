"""The items of a Markdown checklist."""

import re
import textwrap
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from toolkit.backlog.items import Item, key

BOX = re.compile(r"\[(?P<tick>[xX✓✔]?|\s+|\s*[xX]\s*)\](?![(\[:])\s*")  # Not a link's text.
TIGHT_BOX = re.compile(r"(?m)^( *[-*+])(?=\[[ xX]\] )")  # As people type it, with no space.
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def checklist_items(text: str) -> list[Item]:
    """Every task that is not nested in another. What is nested is that task's details."""
    text = TIGHT_BOX.sub(r"\1 ", text.replace("\xa0", " "))
    lines = text.expandtabs(4).split("\n")
    return list(_tasks_in(SyntaxTreeNode(MARKDOWN.parse(text)), lines, ()))


def _tasks_in(parent: SyntaxTreeNode, lines: list[str], under: tuple[str, ...]) -> Iterator[Item]:
    headings: dict[str, str] = {}
    for node in parent.children:
        if node.type == "heading":
            headings = {tag: words for tag, words in headings.items() if tag < node.tag}
            headings[node.tag] = _plain(node)
        place = (*under, *(words for tag, words in headings.items() if tag != "h1"))
        first = node.children[0] if node.type == "list_item" and node.children else None
        if not first or first.type != "paragraph":
            yield from _tasks_in(node, lines, place) if node.type != "inline" else ()
        elif box := BOX.match(first.children[0].content):
            yield from _task(node, box, lines, place)
        else:
            yield from _tasks_in(node, lines, (*place, _plain(first)))


def _task(
    node: SyntaxTreeNode, box: re.Match[str], lines: list[str], place: tuple[str, ...]
) -> Iterator[Item]:
    first = node.children[0]
    assert node.map
    assert first.map
    if not (words := box.string[box.end() :].strip()):
        return
    inline = SyntaxTreeNode(MARKDOWN.parseInline(words)).children[0]
    struck = [child.type for child in inline.children if _plain(child).strip()] == ["s"]
    title = _plain(inline).strip().partition("\n")[0] or words
    details = textwrap.dedent("\n".join(lines[first.map[1] : node.map[1]])).strip("\n")
    where = " > ".join(place)
    goal = "\n\n".join(filter(None, (words, details.rstrip(), where and f"Listed under: {where}")))
    keys = (key(words, where, details), key(words, details), key(title, where), key(title))
    yield Item(title, goal, bool(box["tick"].strip()) or struck, keys)


def _plain(node: SyntaxTreeNode) -> str:
    """A node's words, without emphasis and link targets."""
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type == "code_inline":
        return f"`{node.content}`"
    if node.type == "html_inline" and node.content.startswith("<!--"):
        return ""
    return (
        "".join(map(_plain, node.children)) if node.children or node.nester_tokens else node.content
    )
