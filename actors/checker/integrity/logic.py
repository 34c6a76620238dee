"""Puts conditions in one form, and works out those that are constant."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from actors.checker.integrity.terms import (
    FALSE,
    NULL,
    SCALARS,
    TRUE,
    Term,
    Volatile,
    call,
    dotted,
    keywords,
    last_name,
    number,
    op,
    positional,
)

_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": math.pow,
}
_SPELLINGS = {"&&": "and", "||": "or", "!": "not", "===": "==", "!==": "!=", "is": "=="}
_NEGATED = {"!=": "==", "is not": "==", "not in": "in", "loose!=": "loose=="}
_EQUALS = {"equals", "DeepEqual", "Equal", "isDeepStrictEqual", "eq", "Is"}
_CONTAINS = {"contains", "includes", "Contains", "containsKey", "contains_key"}
_AFFIXES = {"startswith": "startswith", "hasprefix": "startswith"}
_AFFIXES |= {"endswith": "endswith", "hassuffix": "endswith"}
# Calls that only change how the same data is held.
_WRAPPERS = {"iter", "into_iter", "to_string", "to_owned", "clone", "as_str", "to_vec", "into"}
_WRAPPERS |= {"as_slice", "as_ref", "copied", "cloned"}
_LIBRARIES = {"reflect", "cmp", "slices", "maps", "bytes", "strings", "Arrays", "Objects", "math"}
_LIBRARIES |= {"errors"}
_BUILT_IN = {"len", "isclose", "allclose", "isDeepStrictEqual"}
_LISTS = {"List.of", "Arrays.asList", "Stream.of", "Arguments.of", "arguments", "asList", "vec!"}


def is_literal(term: Term) -> bool:
    if isinstance(term, Volatile):
        return False

    if term.kind in ("list", "map", "pair"):
        return all(map(is_literal, term.parts))
    return term.kind in SCALARS


def truth(term: Term) -> bool | None:
    """None when it depends on the run."""
    if isinstance(term, Volatile):
        return None
    if term.kind == "const":
        return term == TRUE
    if term.kind in ("num", "str"):
        return term.text != ("0" if term.kind == "num" else "")
    return True if term.kind in ("list", "map") and term.parts else None


def negate(term: Term) -> Term:
    if (known := truth(term)) is not None:
        return _constant(not known)
    if term.is_op("not"):
        return term[0]
    if term.is_op("and", "or"):
        return op("or" if term.text == "and" else "and", *map(negate, term.parts))
    if term.is_op("<", "<="):
        return op("<=" if term.text == "<" else "<", term[1], term[0])
    return op("not", term)


def conjuncts(term: Term) -> list[Term]:
    if term.is_op("and"):
        return [each for part in term.parts for each in conjuncts(part)]
    if term.is_op("==") and all(p.kind == "list" and type(p) is Term for p in term.parts):
        left, right = term[0].parts, term[1].parts
        if left and len(left) == len(right):
            return [relate("==", a, b) for a, b in zip(left, right, strict=True)]
    return [term]


def relate(relation: str, *parts: Term) -> Term:
    return simplify(op(relation, *parts))


def simplify(term: Term) -> Term:
    """One step, for a term whose parts are simplified already."""
    if term.kind == "op":
        return _operation(term)
    if term.kind == "call":
        return _constructed(term) or _call(term)
    if term.kind == "map" and all(p.kind == "pair" and p[0].kind in SCALARS for p in term.parts):
        return term.having(sorted(term.parts, key=lambda entry: entry[0].text))
    if term.kind == "attr":
        if term.text == "length":
            return relate("len", term[0])
        if term.text == "called":
            return relate("!=", call_count(term[0]), number(0))
        return _entry(term[0], term.text) or term
    if term.kind == "index" and len(term.parts) == 2 and term[1].kind in SCALARS:
        return _entry(term[0], term[1].text) or term
    return term


def call_count(mock: Term) -> Term:
    return Term("attr", "call_count", [mock])


def _constant(value: bool) -> Term:
    return TRUE if value else FALSE


def _entry(owner: Term, key: str) -> Term | None:
    if isinstance(owner, Volatile):
        return None
    if owner.kind == "map":
        return keywords(owner).get(key)
    if owner.kind == "list" and key.isdecimal() and int(key) < len(owner.parts):
        return owner[int(key)]
    return None


def _constructed(term: Term) -> Term | None:
    """A call that only writes a value out."""
    callee, method, given = term[0], last_name(term), positional(term)
    if dotted(callee) in _LISTS:
        return Term("list", "", given, term.source)
    if dotted(callee) == "dict" and not given:
        return simplify(Term("map", "", term.parts[1:], term.source))
    if dotted(callee) == "Optional.empty":
        return NULL
    if dotted(callee) == "String.from" and given:
        return given[0]
    if method == "format" and callee.kind == "attr" and callee[0].kind == "str":
        return _formatted(re.split(r"\{(?:![rs])?\}", callee[0].text), given)
    return None


def _call(term: Term) -> Term:
    callee, method, given = term[0], last_name(term), positional(term)
    owner = dotted(callee).rpartition(".")[0]
    # A free function named `contains` or `clone` may be the very thing that is under test.
    if owner in _LIBRARIES or (callee.kind == "name" and method in _BUILT_IN):
        operands = given
    else:
        operands = [callee[0], *given] if callee.kind == "attr" and len(given) < 2 else []
    if len(operands) == 1:
        if method in _WRAPPERS:
            return operands[0]
        if method in ("len", "size", "length"):
            return relate("len", operands[0])
        if method in ("isEmpty", "is_empty"):
            return relate("==", relate("len", operands[0]), number(0))
        if method in ("is_none", "is_some", "isPresent"):
            return relate("==" if method == "is_none" else "!=", operands[0], NULL)
    if len(operands) == 2:
        if method in ("isclose", "allclose", "assert_allclose"):
            return _near(operands[0], operands[1], keywords(term), 1e-9)
        if method in _EQUALS:
            return relate("==", *operands)
        if method in _CONTAINS:
            return relate("in", operands[1], operands[0])
        if affix := _AFFIXES.get(method.lower().replace("_", "")):
            return relate(affix, *operands)
    return term


def _operation(term: Term) -> Term:
    text, parts = _SPELLINGS.get(term.text, term.text), term.parts
    if text == "not":
        return negate(parts[0])
    if text == "format":
        return _interpolated(parts)
    if text in ("and", "or"):
        return _connective(text, parts)
    if len(parts) == 1:
        return _unary(text, parts[0], term) or term
    if len(parts) != 2:
        return term
    left, right = parts
    if text in _NEGATED:
        return negate(relate(_NEGATED[text], left, right))
    if text == "instanceof":
        return call("isinstance", left, right)
    if text in (">", ">="):
        return relate(text.replace(">", "<"), right, left)
    if text in ("==", "loose=="):
        return _equality(text, left, right)
    if text in ("<", "<=") and (apart := _distance(left)):
        return op("near", *apart, right, number(0))
    if text in ("<", "<=") and (apart := _distance(right)):
        return negate(op("near", *apart, left, number(0)))
    return _computed(text, left, right) or Term("op", text, parts, term.source)


def _unary(text: str, operand: Term, whole: Term) -> Term | None:
    if text == "-" and operand.kind == "num":
        return number(-float(operand.text), whole.source)
    if text == "len" and operand.kind == "attr" and dotted(operand).endswith(".mock.calls"):
        return call_count(operand[0][0]) if operand[0].parts else None
    if text == "len" and operand.kind in ("list", "str") and is_literal(operand):
        return number(len(operand.parts or operand.text))
    return None


def _distance(term: Term) -> tuple[Term, ...]:
    """`a` and `b`, for `abs(a - b)`."""
    if term.kind != "call" or last_name(term).lower() not in ("abs", "fabs"):
        return ()
    inside = [*positional(term), *term[0].parts, term][0]
    return inside.parts if inside.is_op("-") and len(inside.parts) == 2 else ()


def _computed(text: str, left: Term, right: Term) -> Term | None:
    if isinstance(left, Volatile) or isinstance(right, Volatile):
        return None
    if text == "%" and left.kind == "str":
        return _formatted(
            re.split("%[srd]", left.text), right.parts if right.kind == "list" else [right]
        )
    if left.kind == right.kind == "num":
        a, b = float(left.text), float(right.text)
        if text in ("<", "<="):
            return _constant(a < b if text == "<" else a <= b)
        if text in _ARITHMETIC:
            with suppress(ArithmeticError, ValueError):
                return number(_ARITHMETIC[text](a, b))
    if text == "+" and left.kind == right.kind and left.kind in ("str", "list"):
        joined = Term(left.kind, left.text + right.text, left.parts + right.parts)
        return joined if len(joined.text) + len(joined.parts) < 100_000 else None
    if text == "*" and left.kind in ("str", "list") and re.fullmatch(r"\d\d?", right.text):
        small = right.kind == "num" and left.size + len(left.text) < 10
        return (
            Term(left.kind, left.text * int(right.text), left.parts * int(right.text))
            if small
            else None
        )
    if text in _AFFIXES and left.kind == right.kind == "str":
        holds = left.text.startswith if text == "startswith" else left.text.endswith
        return _constant(holds(right.text))
    if text == "in" and is_literal(left) and is_literal(right):
        if right.kind == "str":
            return _constant(left.text in right.text)
        return _constant(left in [p[0] if p.kind == "pair" else p for p in right.parts])
    return None


def _formatted(texts: Sequence[str], values: Sequence[Term]) -> Term | None:
    """One form for `%`, `format` and interpolation."""
    if len(texts) != len(values) + 1:
        return None
    pieces = [Term("str", texts[0])]
    for value, text in zip(values, texts[1:], strict=True):
        pieces += [value, Term("str", text)]
    return _interpolated(pieces)


def _interpolated(pieces: Sequence[Term]) -> Term:
    joined = [Term("str")]
    for piece in pieces:
        if piece.kind in ("str", "num") and is_literal(piece) and len(piece.text) < 100_000:
            joined[-1] = Term("str", joined[-1].text + piece.text)
        else:
            joined += [piece, Term("str")]
    return op("format", *joined) if len(joined) > 1 else joined[0]


def _near(subject: Term, expected: Term, options: dict[str, Term], relative: float) -> Term:
    absolute = options.get("abs") or options.get("abs_tol") or options.get("atol") or number(0)
    given = options.get("rel") or options.get("rel_tol") or options.get("rtol")
    return op("near", subject, expected, absolute, given or number(relative))


def _connective(text: str, parts: tuple[Term, ...]) -> Term:
    deciding = text == "or"
    if decided := [part for part in parts if truth(part) is deciding]:
        return decided[0]
    open_parts = [part for part in parts if truth(part) is None]
    if len(open_parts) > 1:
        return op(text, *open_parts)
    return (open_parts or parts)[-1]


def _equality(text: str, left: Term, right: Term) -> Term:
    if is_literal(left) and is_literal(right):
        return _constant(left == right)
    for subject, value in ((left, right), (right, left)):
        boolean = subject.is_op("==", "not", "<", "<=", "in", "near", *_AFFIXES)
        if value in (TRUE, FALSE) and (boolean or dotted(subject) == "isinstance"):
            return subject if value == TRUE else negate(subject)
        if value == Term("str") and dotted(subject) == "cmp.Diff" and len(subject.parts) == 3:
            return _equality(text, subject[2], subject[1])
        if dotted(value) == "expect.objectContaining" and len(value.parts) == 2:
            return op("matchobject", subject, value[1])
        if dotted(subject) != "Err" == dotted(value) and len(value.parts) == 2:
            return _equality(
                text, Term("call", "", [Term("attr", "unwrap_err", [subject])]), value[1]
            )
        if value.kind == "call" and last_name(value) == "approx" and positional(value):
            given = dict(zip(("expected", "rel", "abs"), positional(value), strict=False))
            given |= keywords(value)
            return _near(subject, given["expected"], given, 0 if "abs" in given else 1e-6)
        if (
            value.kind == "call"
            and dotted(value) in ("Some", "Ok", "Optional.of")
            and len(value.parts) == 2
            and dotted(subject) != dotted(value)
        ):
            return _equality(text, op("unwrap", subject), value[1])
    # The side that is written out goes last, so that `a == 1` and `1 == a` are one claim.
    return op(text, right, left) if is_literal(left) else op(text, left, right)
