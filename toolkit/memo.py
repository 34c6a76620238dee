"""Results of pure functions, kept so that the same input is not worked on twice."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")
WORD = re.compile(r"[^\W\d]\w*")


class Mentions:
    """Tells which entries of some tables a result can depend on, from the words in its input.

    A key is found by its last word: `a` mentions `self.a`, `a/2` and `helpers ./a`.
    """

    def __init__(self, *tables: Iterable[str]) -> None:
        self._keys = defaultdict(list)
        for key in set[str]().union(*tables):
            self._keys[["", *WORD.findall(key.rpartition(" ")[2])][-1]].append(key)

    def reached(
        self, start: Iterable[str], words_in: Callable[[str], Iterable[str]]
    ) -> tuple[set[str], list[str]]:
        """These words with those in each entry that they lead to, and the entries' keys."""
        words, keys, found = set[str](), list[str](), {"", *start}
        while found:
            words |= found
            new = [key for word in found & self._keys.keys() for key in self._keys[word]]
            found = set[str]().union(*map(words_in, new)) - words
            keys += new
        return words, sorted(keys)


class Memo:
    """Threads may share it. It is emptied whole, between uses, so one use never loses its own."""

    def __init__(self, size_max: int) -> None:
        self.size, self._size_max = 0, size_max
        self._results: dict[Hashable, Any] = {}

    def get(self, key: Hashable, compute: Callable[[], T], size: int = 0) -> T:
        """`size` is what a new result counts for against the bound. An error is not kept."""
        result: T | None = self._results.get(key)
        if result is None:
            result = self._results[key] = compute()
            self.size += size
        return result

    def trim(self) -> None:
        """Forget everything, if it has outgrown its bound."""
        if self.size > self._size_max:
            self.clear()

    def clear(self) -> None:
        self._results, self.size = {}, 0
