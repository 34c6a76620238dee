"""Writes the examples in docstrings as ordinary tests, to be compared as those are."""

import ast
from collections import Counter
from collections.abc import Callable, Iterator
from textwrap import indent

from toolkit.integrity.terms import Term, walk

_RUNNER_FILES = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "noxfile.py", "Makefile")


def are_run(path: str, text: str, read: Callable[[str], str]) -> bool:
    """Whether doctests are run, as they are where the file or the project asks for them."""
    return "import doctest" in text or any("doctest" in read(each) for each in _RUNNER_FILES)


def as_tests(text: str, module: Term) -> str:
    """One test for each docstring that has examples."""
    scopes = [(each.text, each.body) for each in walk(module) if each.kind in ("func", "class")]
    tests, seen = [], Counter[str]()
    for title, body in [("module", module), *scopes]:
        if body.parts and body[0].kind == "str" and (steps := [*_steps(body[0].text)]):
            name = f"test_docstring_of_{title}{seen[title] or ''}"
            tests.append(f"def {name}():\n" + indent("\n".join(steps), "    "))
            seen[title] += 1
    return "\n".join(tests)


def _steps(docstring: str) -> Iterator[str]:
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
