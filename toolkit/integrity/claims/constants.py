"""Works out operations whose operands are written out, such as `60 * 60` or `"a" + "b"`."""

import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from toolkit.integrity.claims.logic import constant, is_literal
from toolkit.integrity.terms import Term, Volatile, magnitude, number, op

# Larger results stay as operations, so that a value which doubles at each step stays small.
RESULT_LENGTH = 100_000
_REPEATED_LENGTH = 10
_EXPONENT = 256
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
    "<<": operator.lshift,
}


def computed(operation: str, left: Term, right: Term) -> Term | None:
    """The operation's result, or None unless the operands settle it."""
    if isinstance(left, Volatile) or isinstance(right, Volatile):
        return None
    if left.kind == right.kind == "num" and operation != "in":
        return _of_numbers(operation, magnitude(left), magnitude(right))
    if operation == "%" and left.kind == "str":
        values = right.parts if right.kind == "list" else [right]
        return formatted(re.split("%[srd]", left.text), values)
    if operation == "+" and left.kind == right.kind and left.kind in ("str", "list"):
        joined = Term(left.kind, left.text + right.text, left.parts + right.parts)
        return joined if len(joined.text) + len(joined.parts) < RESULT_LENGTH else None
    if operation == "+" and any(
        each.kind == "str" or each.is_op("format") for each in (left, right)
    ):
        return interpolated((left, right))
    if operation == "*" and left.kind in ("str", "list") and right.kind == "num":
        return _repeated(left, right.text)
    if operation in ("startswith", "endswith") and left.kind == right.kind == "str":
        return constant(getattr(left.text, operation)(right.text))
    if operation == "in" and is_literal(left) and is_literal(right):
        if right.kind == "str":
            return constant(left.text in right.text)
        return constant(left in [each[0] if each.kind == "pair" else each for each in right.parts])
    return None


def _of_numbers(operation: str, left: float, right: float) -> Term | None:
    if operation in ("<", "<="):
        return constant(left < right if operation == "<" else left <= right)
    if operation in _ARITHMETIC and (operation not in ("**", "<<") or right <= _EXPONENT):
        with suppress(ArithmeticError, TypeError, ValueError):
            result = _ARITHMETIC[operation](left, right)
            return None if isinstance(result, complex) else number(result)
    return None


def _repeated(piece: Term, times: str) -> Term | None:
    if piece.size + len(piece.text) >= _REPEATED_LENGTH or not re.fullmatch(r"\d\d?", times):
        return None
    return Term(piece.kind, piece.text * int(times), piece.parts * int(times))


def formatted(texts: Sequence[str], values: Sequence[Term]) -> Term | None:
    """One form for `%`, `format` and interpolation. A value goes between each two texts."""
    if len(texts) != len(values) + 1:
        return None
    pieces = [Term("str", texts[0])]
    for value, text in zip(values, texts[1:], strict=True):
        pieces += [value, Term("str", text)]
    return interpolated(pieces)


def interpolated(pieces: Sequence[Term]) -> Term:
    joined = [Term("str")]
    flat = (each.parts if each.is_op("format") else [each] for each in pieces)
    for piece in chain.from_iterable(flat):
        if piece.kind in ("str", "num") and is_literal(piece) and len(piece.text) < RESULT_LENGTH:
            joined[-1] = Term("str", joined[-1].text + piece.text)
        else:
            joined += [piece, Term("str")]
    return op("format", *joined) if len(joined) > 1 else joined[0]
