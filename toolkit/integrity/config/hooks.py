"""Code that runs around the tests and can hide their failures, as each language tells it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from posixpath import basename

from toolkit.integrity.interpreter.suite import Suite
from toolkit.integrity.languages.catalog import describe, language_of
from toolkit.integrity.limits import FileLimitError
from toolkit.integrity.paths import is_test_path
from toolkit.integrity.terms import Term
from toolkit.integrity.weakening import Weakening


def new_overrides(before: Suite, after: Suite, changed: Sequence[str]) -> Iterator[Weakening]:
    """Code that overrides the runner, unless it was there already, in any of the changed files."""
    files = [path for path in changed if is_test_path(path) and language_of(path)]
    known: set[Term] = set()
    for path in files:
        with suppress(FileLimitError):
            known.update(code for code, _ in describe(path).overrides(before.module(path)))
    for path in files:
        try:
            found = describe(path).overrides(after.module(path))
        except FileLimitError as error:
            if basename(path) == describe(path).folder_setup:
                yield error.finding(path)
        else:
            yield from (Weakening(path, "", phrase) for code, phrase in found if code not in known)
