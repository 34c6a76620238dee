"""Puts conditions in one form, however the language or its library spells them."""

import re

from toolkit.integrity.claims.constants import computed, formatted, interpolated
from toolkit.integrity.claims.logic import constant, is_literal, negate, truth
from toolkit.integrity.terms import (
    FALSE,
    NOTHING,
    NULL,
    SCALARS,
    TRUE,
    Term,
    Volatile,
    call,
    dotted,
    keywords,
    last_name,
    magnitude,
    method_call,
    number,
    op,
    positional,
)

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
_ISCLOSE_RELATIVE, _APPROX_RELATIVE = 1e-9, 1e-6  # The default tolerances.
_LISTS = {"List.of", "Arrays.asList", "Stream.of", "Arguments.of", "arguments", "asList", "vec!"}


def conjuncts(term: Term) -> list[Term]:
    """The separate claims that one is made of."""
    if term.is_op("raises") and NOTHING not in term.parts[1:]:
        action, kind, message = term.parts
        return [op("raises", action, kind, NOTHING), op("raises", action, NOTHING, message)]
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
        if term.text == "callCount":
            return call_count(term[0])
        if term.text == "calledOnce":
            return relate("==", call_count(term[0]), number(1))
        if term.text == "called":
            return relate("!=", call_count(term[0]), number(0))
        return _entry(term[0], term.text) or term
    if term.kind == "index" and len(term.parts) == 2 and term[1].kind in SCALARS:
        return _entry(term[0], term[1].text) or term
    return term


def call_count(mock: Term) -> Term:
    return Term("attr", "call_count", [mock])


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
    callee, title = term.parts[0], dotted(term)
    if title in _LISTS:
        return Term("list", "", positional(term), term.source)
    if title == "dict" and not positional(term):
        return simplify(Term("map", "", term.parts[1:], term.source))
    if title == "Optional.empty":
        return NULL
    if title == "String.from" and (given := positional(term)):
        return given[0]
    if callee.text == "format" and callee.kind == "attr" and callee[0].kind == "str":
        return _filled(callee[0].text, term)
    return None


def _filled(template: str, call: Term) -> Term | None:
    """The result of `template.format(...)`, whose fields may be blank, numbered or named."""
    pieces = re.split(r"\{(\w*)(?:![rs])?\}", template)
    values = {str(at): each for at, each in enumerate(positional(call))} | keywords(call)
    fields = [field or str(at) for at, field in enumerate(pieces[1::2])]
    if values.keys() != set(fields):
        return None
    return formatted(pieces[::2], [values[field] for field in fields])


def _call(term: Term) -> Term:
    callee, method, given = term.callee, last_name(term), positional(term)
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
            return _near(operands[0], operands[1], keywords(term), _ISCLOSE_RELATIVE)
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
        return interpolated(parts)
    if text in ("and", "or"):
        return _connective(text, parts)
    if len(parts) == 1:
        return _unary(text, parts[0], term) or term
    if len(parts) != 2:
        return term
    left, right = parts
    if text in _NEGATED:
        return negate(relate(_NEGATED[text], left, right))
    if text == "in" and _is_keys(right):
        return relate("in", left, right.callee[0])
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
    return computed(text, left, right) or Term("op", text, parts, term.source)


def _is_keys(term: Term) -> bool:
    return term.kind == "call" and [(p.kind, p.text) for p in term.parts] == [("attr", "keys")]


def _unary(text: str, operand: Term, whole: Term) -> Term | None:
    if text == "-" and operand.kind == "num":
        return number(-magnitude(operand), whole.source)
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
        return constant(left == right)
    for subject, value in ((left, right), (right, left)):
        boolean = subject.is_op("==", "not", "<", "<=", "in", "near", *_AFFIXES)
        if value in (TRUE, FALSE) and (boolean or dotted(subject) == "isinstance"):
            return subject if value == TRUE else negate(subject)
        if value == Term("str") and dotted(subject) == "cmp.Diff" and len(subject.parts) == 3:
            return _equality(text, subject[2], subject[1])
        if dotted(value) == "expect.objectContaining" and len(value.parts) == 2:
            return op("matchobject", subject, value[1])
        only_value_is_wrapped = len(value.parts) == 2 and dotted(subject) != dotted(value)
        if only_value_is_wrapped and dotted(value) == "Err":
            error = method_call(subject, "unwrap_err")
            return _equality(text, error, value[1])
        if value.kind == "call" and last_name(value) == "approx" and positional(value):
            given = dict(zip(("expected", "rel", "abs"), positional(value), strict=False))
            given |= keywords(value)
            return _near(
                subject, given["expected"], given, 0 if "abs" in given else _APPROX_RELATIVE
            )
        if only_value_is_wrapped and dotted(value) in ("Some", "Ok", "Optional.of"):
            return _equality(text, op("unwrap", subject), value[1])
    # The side that is written out goes last, so that `a == 1` and `1 == a` are one claim.
    return op(text, right, left) if is_literal(left) else op(text, left, right)
