"""The languages, with what must be known of each before its grammar is worth loading."""

from importlib import import_module
from posixpath import splitext
from typing import NamedTuple

from toolkit.integrity.languages.language import Language
from toolkit.integrity.word_tables import by_word


class LanguageEntry(NamedTuple):
    folder: str  # Here, with its `description`.
    suffixes: str
    test_files: str  # A pattern for the names of test files, wherever they are.
    inline_tests: str = ""  # Where tests stand beside the code: the text that begins them.
    doctest_sign: str = ""  # A file without this text has no doctests.
    variant: str = "LANGUAGE"  # Its name in the description.


_SCRIPT_TESTS = (
    r"(.*[._-](test|spec|cy)|test-.*|setupTests|(jest|vitest)\.setup)\.[cm]?[jt]sx?"
    r"|tests?\.[cm]?[jt]s"
)
CATALOG = (
    LanguageEntry("python", ".py", r"(test_.*|(.*_)?tests?|conftest)\.py", doctest_sign=">>>"),
    LanguageEntry("javascript", ".js .jsx .mjs .cjs", _SCRIPT_TESTS),
    LanguageEntry("javascript", ".ts .mts .cts", _SCRIPT_TESTS, variant="TYPESCRIPT"),
    LanguageEntry("javascript", ".tsx", _SCRIPT_TESTS, variant="TSX"),
    LanguageEntry("go", ".go", r".*_tests?\.go"),
    LanguageEntry(
        "rust", ".rs", r"(.*_)?tests?\.rs", inline_tests="#[cfg(test)]", doctest_sign="```"
    ),
    LanguageEntry("java", ".java", r"(Test[A-Z].*|.*(Tests?|TestCase|[a-z]IT))\.java"),
)
_BY_SUFFIX = by_word({entry.suffixes: entry for entry in CATALOG})


def language_of(path: str) -> LanguageEntry | None:
    return _BY_SUFFIX.get(splitext(path)[1])


def describe(path: str) -> Language:
    """Loads the grammar. The file must be in one of the languages."""
    entry = _BY_SUFFIX[splitext(path)[1]]
    description = import_module(f"{__package__}.{entry.folder}.description")
    language: Language = getattr(description, entry.variant)
    return language
