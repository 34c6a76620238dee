"""Writes the examples in documentation as ordinary tests, to be compared as those are."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from textwrap import indent

from actors.checker.integrity.terms import Term, walk

_RUST_COMMENT = re.compile(r"\s*//[/!] ?(.*)")
_RUST_ITEM = re.compile(r"\b(?:fn|struct|enum|trait|mod|type|macro_rules!) +(\w+)")
_RUST_RUNS = re.compile(r"rust|should_panic|edition\d+")


def python_tests(module: Term) -> str:
    """One test for each docstring that has examples."""
    scopes = [(each.text, each[1]) for each in walk(module) if each.kind in ("func", "class")]
    tests, seen = [], Counter[str]()
    for title, body in [("module", module), *scopes]:
        if body.parts and body[0].kind == "str" and (steps := [*_python_steps(body[0].text)]):
            name = f"test_docstring_of_{title}{seen[title] or ''}"
            tests.append(f"def {name}():\n" + indent("\n".join(steps), "    "))
            seen[title] += 1
    return "\n".join(tests)


def _python_steps(docstring: str) -> Iterator[str]:
    import doctest  # Slow to import, and seldom needed.

    try:
        examples = doctest.DocTestParser().get_examples(docstring)
    except ValueError:  # The runner fails on such a docstring too.
        return
    for example in examples:
        if example.options.get(doctest.SKIP):
            continue
        source, want = example.source.strip(), example.want.strip()
        if example.exc_msg:
            yield f"with raises({example.exc_msg.strip()!r}):\n{indent(source, '    ')}"
        elif not want:
            yield source
        elif _is_expression(source) and _is_expression(want):
            yield f"assert {ast.unparse(ast.parse(source))} == {want}"
        else:
            yield f"assert output_of({source!r}) == {want!r}"


def _is_expression(code: str) -> bool:
    try:
        ast.parse(code, mode="eval")
    except (SyntaxError, ValueError, MemoryError):
        return False
    return True


def rust_tests(text: str) -> str:
    """One test for each fenced block that rustdoc runs, named after the item below it."""
    tests: list[str] = []
    waiting: list[tuple[str, str]] = []
    info: list[str] | None = None  # The words after the fence that is open.
    code: list[str] = []
    for line in [*text.splitlines(), "mod crate"]:
        comment = _RUST_COMMENT.fullmatch(line)
        if not comment:
            if item := _RUST_ITEM.search(line):
                tests += [f"{head} fn doc_of_{item[1]}() {{\n{body}\n}}" for head, body in waiting]
                waiting.clear()
        elif not comment[1].lstrip().startswith("```"):
            code.append(re.sub(r"^\s*#( |$)", "", comment[1]))
        elif info is None:
            info, code = re.findall(r"\w+", comment[1]), []
        else:
            if all(map(_RUST_RUNS.fullmatch, info)):
                head = "#[test]" + " #[should_panic]" * ("should_panic" in info)
                body = "\n".join(code)
                waiting.append((head, body + "\nmain();" * ("fn main" in body)))
            info = None
    return "\n".join(tests)
