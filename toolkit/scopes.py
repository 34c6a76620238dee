"""Nested scopes of names."""

from collections import ChainMap
from typing import TypeVar

V = TypeVar("V")


class Scopes(ChainMap[str, V]):
    """A chain map whose `get` goes through the maps once. No value may be None."""

    def get(self, key: str, default: V | None = None) -> V | None:  # type: ignore[override]
        for scope in self.maps:
            if (value := scope.get(key)) is not None:
                return value
        return default
