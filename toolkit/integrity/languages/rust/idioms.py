"""One spelling for what Rust's library has several for."""

from toolkit.integrity.languages.idioms import duration
from toolkit.integrity.terms import Term, dotted, last_name, name, number

_EPSILONS = {name("f32"): 2**-23, name("f64"): 2**-52}


def idiom(term: Term) -> Term:
    if term.kind == "attr" and term.text == "EPSILON" and term[0] in _EPSILONS:
        return number(_EPSILONS[term[0]], term.source)
    if dotted(term).startswith("Duration.from_") and len(term.arguments) == 1:
        unit = last_name(term).removeprefix("from_")
        return duration(unit, term.arguments[0], term.source) or term
    return term
