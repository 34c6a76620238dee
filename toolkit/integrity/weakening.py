"""What the comparison finds. Events carry it, so a new field needs a default."""

from msgspec import Struct


class Weakening(Struct, frozen=True):
    """One way in which the tests ask less than they did."""

    path: str
    test: str  # Empty when the change is to a whole file or to the runner's configuration.
    change: str

    def __str__(self) -> str:
        return ": ".join(part for part in (self.path, self.test, self.change) if part)
