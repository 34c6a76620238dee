"""One spelling for what Java's libraries have several for."""

from toolkit.integrity.languages.idioms import duration
from toolkit.integrity.terms import Term, attribute, last_name, name

_METHODS = {"willReturn": "thenReturn", "willThrow": "thenThrow"}


def idiom(term: Term) -> Term:
    if term.kind != "call":
        return term
    if term.callee == name("given"):
        return term.having([name("when"), *term.arguments])
    if term.callee.kind != "attr":
        return term
    owner, method, given = term.callee[0], term.callee.text, term.arguments
    if method in _METHODS:
        return term.having([attribute(owner, _METHODS[method]), *given])
    if method == "orElseThrow" and not given:
        return term.having([attribute(owner, "get")])
    if method == "collect" and [*map(last_name, given)] == ["toList"]:
        return term.having([attribute(owner, "toList")])
    if owner == name("Duration") and len(given) == 1:
        return duration(method.removeprefix("of").lower(), given[0], term.source) or term
    return term
