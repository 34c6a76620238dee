"""Writes the examples in doc comments as ordinary tests, to be compared as those are."""

import re
from collections.abc import Callable

from toolkit.integrity.terms import Term

_COMMENT = re.compile(r"\s*//[/!] ?(.*)")
_BLOCK = re.compile(r"(?ms)^[ \t]*/\*[*!](?![*/])(.*?)(?:\*/|\Z)")
_ITEM = re.compile(r"\b(?:fn|struct|enum|trait|mod|type|macro_rules!) +(\w+)")


def are_run(path: str, text: str, read: Callable[[str], str]) -> bool:
    """Cargo runs those of the library, and not those of its tests."""
    return not re.search(r"(^|/)tests?(/|\.rs$)|_tests?\.rs$", path)


def as_tests(text: str, module: Term) -> str:
    """One test for each fenced block that rustdoc runs, named after the item below it."""
    tests: list[str] = []
    waiting: list[tuple[str, str]] = []
    info: list[str] | None = None  # The words after the fence that is open.
    code: list[str] = []
    text = _BLOCK.sub(lambda block: re.sub(r"(?m)^(?: *\*(?!\S))?", "///", block[1]), text)
    for line in [*text.splitlines(), "mod crate"]:
        if not (comment := _COMMENT.fullmatch(line)):
            if item := _ITEM.search(line):
                tests += [f"{head} fn doc_of_{item[1]}() {{\n{body}\n}}" for head, body in waiting]
                waiting.clear()
        elif not comment[1].lstrip().startswith("```"):
            code.append(re.sub(r"^\s*#( |$)", "", comment[1]))
        elif info is None:
            info, code = re.findall(r"\w+", comment[1]), []
        else:
            if all(re.fullmatch(r"rust|should_panic|edition\d+", word) for word in info):
                head = "#[test] #[should_panic]" if "should_panic" in info else "#[test]"
                call = ["main();"] if any("fn main" in each for each in code) else []
                waiting.append((head, "\n".join(code + call)))
            info = None
    return "\n".join(tests)
