"""Works out whether a claim holds of a value that is written out.

This knows common functions by name alone, so it serves only to recognise a tightened claim.
Anywhere else, `sum` or `sorted` may be the very thing that is under test.
"""

import operator
from collections.abc import Callable
from typing import Any

from toolkit.integrity.claims.normal_form import simplify
from toolkit.integrity.limits import MEMO
from toolkit.integrity.terms import Term, Volatile, keywords, last_name, magnitude, rewrite

_CONSTANTS = {"true": True, "false": False, "null": None}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "==": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    "not": operator.not_,
    "in": lambda needle, haystack: needle in haystack,
    "containequal": operator.contains,
    "same items": lambda a, b: sorted(a, key=repr) == sorted(b, key=repr),
    "get": lambda owner, key: owner.get(key) if isinstance(owner, dict) else owner[key],
    "keys": lambda owner: list(owner.keys()),
    "set": set,
    "sort": sorted,
    **{each.__name__: each for each in (abs, len, list, max, min, round, sorted, sum)},
    **dict.fromkeys(("lower", "toLowerCase", "to_lowercase"), str.lower),
    **dict.fromkeys(("upper", "toUpperCase", "to_uppercase"), str.upper),
    **dict.fromkeys(("strip", "trim"), str.strip),
}


def holds(claim: Term, subject: Term, value: Term) -> bool | None:
    """The claim's truth if `subject` is `value`, or None if that does not settle it."""
    # In two passes, because simplifying the subject's own parts would make it unrecognisable.
    filled = rewrite(claim, lambda term: value if term == subject else term, {hash(subject): value})
    settled = rewrite(filled, _simplified, MEMO.get(_simplified, dict))
    try:
        return bool(_computed(settled))
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        return None


def _simplified(term: Term) -> Term:
    """The simplified term. A constructor is taken to keep each named argument as a field."""
    if term.kind == "attr" and term[0].kind == "call" and last_name(term[0]).istitle():
        return keywords(term[0]).get(term.text, term)
    return simplify(term)


def _computed(term: Term) -> Any:
    """Raises LookupError for whatever is not known."""
    if isinstance(term, Volatile):
        raise LookupError
    match term.kind:
        case "str":
            return term.text
        case "num":
            return magnitude(term)
        case "const":
            return _CONSTANTS[term.text]
        case "list":
            return [*map(_computed, term.parts)]
        case "map":
            return {_computed(entry[0]): _computed(entry[1]) for entry in term.parts}
        case "index":
            return _computed(term[0])[_computed(term[1])]
        case "op" if term.text == "set":
            return set(map(_computed, term.parts))
        case "op":
            return _FUNCTIONS[term.text](*map(_computed, term.parts))
        case "call":
            return _FUNCTIONS[last_name(term)](*map(_computed, (*term[0].parts, *term.parts[1:])))
    raise LookupError
