"""One spelling for what Go's library has several for."""

from toolkit.integrity.languages.idioms import http_status
from toolkit.integrity.terms import NULL, Term, attribute, dotted, listed, method_call, name

_CONTEXTS = {method_call(name("context"), "TODO"), method_call(name("t"), "Context")}


def idiom(term: Term) -> Term:
    if term in _CONTEXTS:
        return term.having([attribute(name("context"), "Background")])
    if term.kind == "attr" and term[0] == name("http"):
        if term.text.startswith("Method"):
            return Term("str", term.text.removeprefix("Method").upper(), (), term.source)
        return http_status(term.text.removeprefix("Status"), term.source) or term
    if term.kind == "call" and dotted(term) in ("TempDir", "MkdirTemp"):
        return listed((method_call(name("t"), "TempDir"), NULL))  # Its error is not the product's.
    return term
