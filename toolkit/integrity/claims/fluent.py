"""Reads assertions that are written as chains, such as `expect(x).not.toBe(1)`."""

from toolkit.integrity.claims.logic import negate
from toolkit.integrity.claims.matchers import applied_matcher, raises
from toolkit.integrity.languages.language import Dialect
from toolkit.integrity.terms import (
    NOTHING,
    TRUE,
    Term,
    call,
    last_name,
    name,
    number,
    op,
    positional,
)

_SUBJECTS = {"expect", "soft", "assertThat", "assertThatThrownBy", "Expect", "verify"}
_FILLER = {"to", "be", "been", "is", "that", "which", "and", "has", "have", "with", "at", "deep"}
_FILLER |= {"as", "describedAs", "withFailMessage", "not", "does"}
_PROJECTIONS = {"resolves", "rejects", "extracting", "eventually", "usingRecursiveComparison"}
_Link = tuple[str, list[Term]]  # A method and its arguments.


def fluent_claim(term: Term, dialect: Dialect) -> Term | None:
    """The claim of the last link. The links before it have made their own."""
    root, links = _chain(term)
    if root is None or not links:
        return None
    start, subject = last_name(root), root.arguments[0]
    *earlier, (method, given) = links
    if start == "expect" and root.callee.kind == "attr" and "supertest" in dialect.libraries:
        return None
    if start == "verify":
        times = [each for each in root.arguments[1:] if each != call("times", number(1))]
        verified = op("verify", subject, *times, name(method), *given)
        return verified if "mockito" in dialect.libraries else None
    if start == "assertThatThrownBy":
        if method == "hasMessage" and len(given) == 1:
            return op("raises", raises([subject])[0], NOTHING, op("exactly", given[0]))
        known = method.startswith(("isInstanceOf", "isExactly", "hasMessage"))
        return raises([subject, *given]) if known else op(method, subject, *given)
    if method in (*_PROJECTIONS, "as", "describedAs") or (method in _FILLER and not given):
        return TRUE
    for link, arguments in earlier:
        if link in _PROJECTIONS - {"resolves"} or link == "property":
            subject = op(link, subject, *arguments)
    claim = applied_matcher(method, subject, given, dialect)
    return negate(claim) if "not" in dict(earlier) else claim


def _chain(term: Term) -> tuple[Term | None, list[_Link]]:
    """The call that names the subject, if there is one, and the links that follow it."""
    links: list[tuple[str, Term]] = []
    while not (term.kind == "call" and last_name(term) in _SUBJECTS and term.arguments):
        link = term.callee if term.kind == "call" else term
        if link.kind != "attr":
            return None, []
        owner = link[0]
        if link.text == "should":
            term = call("expect", owner)
            break
        links.append((link.text, term))
        term = owner[0] if owner.kind == "asserted" else owner
    return term, [(method, positional(each)) for method, each in reversed(links)]
