"""Reads the assertions of every common framework as claims in one form.

`assertEqual(a, 1)`, `expect(a).toBe(1)` and `assert_eq!(1, a, "why")` are all `a == 1`.
"""

import re

from toolkit.integrity.claims.expectations import ASSERTIONS_RUN
from toolkit.integrity.claims.fluent import fluent_claim
from toolkit.integrity.claims.logic import negate
from toolkit.integrity.claims.matchers import (
    BINARY,
    UNARY,
    applied_matcher,
    called,
    matched,
    matcher_word,
    near,
)
from toolkit.integrity.claims.normal_form import relate, simplify
from toolkit.integrity.languages.language import Dialect
from toolkit.integrity.terms import (
    FALSE,
    TRUE,
    Term,
    call,
    keywords,
    last_name,
    name,
    op,
    pair,
    positional,
    walk,
)

_FAILS = re.compile(
    r"((self|pytest|assert|require|Assert|Assertions|t|done|expect)\.)?([fF]ail(Now)?)"
    r"|s*\d?t\.(assert\.)?fail|(t|tb|b|f|tt)\.(Error|Fatal)f?|(panic|unreachable)!|panic"
)
_ASSERTING_OWNERS = {
    "assert",
    "require",
    "t",
    "tap",
    "plan",
    "Assert",
    "Assertions",
    "suite",
    "Require",
}
_TAP = {"type", "has", "hasStrict", "like", "doesNotThrow", "notThrows", "resolves"}
_SUBTEST = re.compile(r"s*\d?tt?\d?")  # What tape and tap tests call their argument.
_NOT_ASSERTIONS = {"New", "Require", "Assert", "assertThat", "assertThatThrownBy", "expect"}
_CHECKING_NAME = re.compile(r"_?(assert|debug_assert)")


def claim_of(callee: str, call: Term, dialect: Dialect) -> Term | None:
    """What a call asserts, or None if it is no assertion. `callee` is as it was written."""
    if _FAILS.fullmatch(callee):
        return FALSE
    if (claim := fluent_claim(call, dialect)) is not None:
        return claim
    if callee in ("expect.assertions", "expect.hasAssertions"):
        return ASSERTIONS_RUN
    owner, _, method = callee.rpartition(".")
    given, libraries = positional(call), dialect.libraries
    if callee == "done" and len(given) == 1 and "done callback" in libraries:
        return FALSE if last_name(given[0]).endswith("Error") else negate(given[0])
    if method == "assertThat" and len(given) > 1:
        return _hamcrest(given[-2], given[-1], dialect)
    if method in ("Assert", "Check") and len(given) > 1 and "quicktest" in libraries:
        return applied_matcher(last_name(given[1]), given[0], given[2:], dialect)
    if method == "expect" and owner and given and "supertest" in libraries:
        request = call.callee
        while request.kind == "attr" and request[0].kind == "asserted":
            request = request[0][0][0]
        return op("responds", *request.parts, *given)
    if "tape" in libraries and _SUBTEST.fullmatch(owner):
        owner, method = "t", method.replace("error", "ifError")
    elif "testify" in libraries and owner == "s" and len(given) > 1:
        owner = "suite"
    by_owner = owner.rpartition(".")[2] in _ASSERTING_OWNERS
    by_name = bool(_CHECKING_NAME.match(method)) or callee in ("pytest.raises", "raises")
    if method in _NOT_ASSERTIONS or owner == "console" or not (by_name or by_owner):
        return None
    return _xunit_claim(owner, method, call, dialect)


def _xunit_claim(owner: str, method: str, call: Term, dialect: Dialect) -> Term | None:
    word, negated = matcher_word(method)
    given = positional(call)
    if "testify" in dialect.libraries:
        given = [each for each in given if each != name("t") and last_name(each) != "T"]
        word = word if word in UNARY or word in BINARY else word.removesuffix("f")
    if "junit4" in dialect.libraries and len(given) > (1 if word in UNARY else 2):
        has_delta = len(given) == 3 and not _is_text(given[0]) and _is_delta(given[2])
        given = given if has_delta else given[1:]
    claim: Term | None
    if word.startswith("called") and call.callee.parts and "unittest.mock" in dialect.libraries:
        claim = called(word, call.callee[0], call.arguments)
    elif word.startswith("called") and owner.endswith("assert") and given:  # Sinon
        claim = called(word, given[0], given[1:])
    else:
        claim = _static_claim(word, given, keywords(call), dialect, owner)
    if claim is not None:
        return negate(claim) if negated else claim
    if _CHECKING_NAME.match(method) or owner.endswith(("assert", "require")) or method in _TAP:
        subject = call[0].parts if owner not in ("self", *_ASSERTING_OWNERS) else ()
        options = [p for p in call.parts[1:] if p.kind == "pair" and p[0].text != "msg"]
        return op(method if "call" in method else f"other {method}", *subject, *given, *options)
    return None


def _is_delta(term: Term) -> bool:
    return term.kind == "num" or (term.kind == "name" and term.text.isupper())


def _is_text(term: Term) -> bool:
    return term.kind == "str" or (
        term.is_op("+", "format") and any(p.kind == "str" for p in walk(term))
    )


def _static_claim(
    word: str, given: list[Term], options: dict[str, Term], dialect: Dialect, owner: str
) -> Term | None:
    if word in ("equal", "deepequal") and "loose assert" in dialect.libraries and owner == "assert":
        return relate("loose==", *given[:2]) if len(given) > 1 else None
    if word == "equals" and "junit" in dialect.libraries and given[2:] and _is_delta(given[2]):
        return near("indelta", [given[1], given[0], given[2]], options)
    if word == "instanceof" and "junit" in dialect.libraries:
        given = given[1::-1]
    if word == "allclose":
        return simplify(call("allclose", *given[:2], *(pair(*each) for each in options.items())))
    if word == "all":
        return TRUE  # The assertions are in its callbacks.
    return matched(word, given, options)


def _hamcrest(subject: Term, matcher: Term, dialect: Dialect) -> Term:
    method, given = last_name(matcher), positional(matcher)
    if matcher.kind != "call":
        return relate("==", subject, matcher)
    if method in ("is", "not") and len(given) == 1:
        nested = given[0].kind == "call" and given[0][0].kind == "name"
        claim = _hamcrest(subject, given[0], dialect) if nested else relate("==", subject, given[0])
        return negate(claim) if method == "not" else claim
    return applied_matcher(method.removesuffix("Value"), subject, given, dialect)
