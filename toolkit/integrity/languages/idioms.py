"""Values that the libraries of several languages give names to."""

from tree_sitter import Node

from toolkit.integrity.terms import Term, magnitude, number
from toolkit.integrity.word_tables import by_word

_MILLISECONDS = by_word(
    {"millis milliseconds": 1, "secs seconds": 1_000, "minutes": 60_000, "hours": 3_600_000}
)


def http_status(title: str, source: Node | None) -> Term | None:
    """The number of `NOT_FOUND` or `NotFound`."""
    from http import HTTPStatus  # Seldom needed.

    codes = {key.replace("_", ""): code for key, code in HTTPStatus.__members__.items()}
    code = codes.get(title.replace("_", "").upper())
    return number(code.value, source) if code else None


def duration(unit: str, amount: Term, source: Node | None) -> Term | None:
    if unit not in _MILLISECONDS or amount.kind != "num":
        return None
    return Term("op", "milliseconds", [number(magnitude(amount) * _MILLISECONDS[unit])], source)
