"""Tables in which many words share one meaning."""

from collections.abc import Mapping
from typing import TypeVar

Meaning = TypeVar("Meaning")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def by_word(table: Mapping[str, Meaning]) -> dict[str, Meaning]:
    """A table by single words, from one whose keys list words with spaces between."""
    return {word: meaning for words, meaning in table.items() for word in words.split()}
