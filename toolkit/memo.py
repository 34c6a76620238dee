"""Results of pure functions, kept so that the same input is not worked on twice."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

T = TypeVar("T")
V = TypeVar("V")
VARIANTS_MAX = 4  # Of one key, for other contents of the mappings that it read.


class Reads(Mapping[str, V], Generic[V]):
    """A mapping that notes what is looked up in it. None of its values may be None."""

    def __init__(self, source: Mapping[str, V]) -> None:
        self._source, self.was_listed = source, False
        self.seen: dict[str, V | None] = {}

    def get(self, key: str, default: Any = None) -> Any:
        if key not in self.seen:
            self.seen[key] = self._source.get(key)
        return default if (value := self.seen[key]) is None else value

    def __getitem__(self, key: str) -> V:
        value: V | None = self.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def __iter__(self) -> Iterator[str]:
        self.was_listed = True
        return iter(self._source)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def would_read_alike(self, other: Mapping[str, V], identity: Callable[[Any], object]) -> bool:
        if self.was_listed and list(other) != list(self._source):
            return False
        pairs = ((value, other.get(key)) for key, value in self.seen.items())
        return all(a is b or identity(a) == identity(b) for a, b in pairs)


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

    def get_reading(
        self,
        key: Hashable,
        sources: Sequence[Mapping[str, Any]],
        compute: Callable[..., T],
        identity: Callable[[Any], object],
    ) -> T:
        """As `get`, for a function of some mappings, of which only the entries it read matter."""
        variants: list[tuple[list[Reads[Any]], T]] = self.get(key, list)
        for reads, result in variants:
            if all(a.would_read_alike(b, identity) for a, b in zip(reads, sources, strict=True)):
                return result
        reads = [Reads(source) for source in sources]
        result = compute(*reads)
        variants[:] = [(reads, result), *variants][:VARIANTS_MAX]
        return result

    def trim(self) -> None:
        """Forget everything, if it has outgrown its bound."""
        if self.size > self._size_max:
            self.clear()

    def clear(self) -> None:
        self._results, self.size = {}, 0
