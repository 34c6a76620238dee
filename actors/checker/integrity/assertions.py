"""Reads the assertions of every common framework as claims in one form.

`assertEqual(a, 1)`, `expect(a).toBe(1)` and `assert_eq!(1, a, "why")` are all `a == 1`.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from actors.checker.integrity.logic import call_count, negate, relate, simplify
from actors.checker.integrity.terms import (
    FALSE,
    NOTHING,
    NULL,
    SCALARS,
    TRUE,
    Term,
    call,
    keywords,
    last_name,
    name,
    number,
    op,
    pair,
    positional,
    walk,
)


@dataclass(frozen=True)
class Dialect:
    language: str
    typed: bool
    message_first: bool = False  # JUnit 4
    loose_equal: bool = False  # `assert.equal` coerces, unless it comes from node:assert/strict


def _is(value: Term) -> Callable[[Term], Term]:
    return lambda subject: relate("==", subject, value)


def _relation(text: str) -> Callable[[Term, Term], Term]:
    return lambda left, right: relate(text, left, right)


def _by_name(table: dict[str, Callable[..., Term]]) -> dict[str, Callable[..., Term]]:
    return {word: meaning for words, meaning in table.items() for word in words.split()}


_UNARY = _by_name(
    {
        "ok truthy assert true that": lambda subject: subject,
        "false falsy": negate,
        "none null nil noerror iferror": _is(NULL),
        "undefined": _is(name("undefined")),
        "defined": lambda subject: relate("!=", subject, name("undefined")),
        "error exist exists": lambda subject: relate("!=", subject, NULL),
        "empty": lambda subject: relate("==", relate("len", subject), number(0)),
        "zero": _is(number(0)),
        "positive": lambda subject: relate(">", subject, number(0)),
    }
)
_BINARY = _by_name(
    {
        "equal equals eq eql equalto is be strictequal deepequal deepstrictequal same strictsame "
        "samestrict "
        "sameas arrayequals listequal dictequal setequal tupleequal multilineequal iterableequals "
        "deepequals exactly erroris": _relation("=="),
        "ne not": _relation("!="),
        "greater greaterthan above gt": _relation(">"),
        "less lessthan below lt": _relation("<"),
        "greaterequal greaterorequal greaterthanorequal greaterthanorequalto least": _relation(
            ">="
        ),
        "lessequal lessorequal lessthanorequal lessthanorequalto most": _relation("<="),
        "in": _relation("in"),
        "contain contains include includes containsstring": lambda a, b: relate("in", b, a),
        "len length lengthof size": lambda a, b: relate("==", relate("len", a), b),
        "instance instanceof": lambda a, b: Term("call", "", (name("isinstance"), a, b)),
        "match matches regex regexpmatches regexp": _relation("matches"),
        "equalerror": _relation("equalerror"),
        "errorcontains": _relation("errorcontains"),
        "countequal itemsequal elementsmatch": _relation("same items"),
    }
)
_NEAR = {"almostequal", "almostequals", "closeto", "indelta", "approximately"}
_RAISES = re.compile(r"(raises|throws?|rejects|panics|thrownby)(regexp?|error|exactly|async)?")
_PREFIX = re.compile(r"^(debugassert|assert|tobe|tohave|to|is|has)(?=.)")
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
_SUBJECTS = {"expect", "soft", "assertThat", "assertThatThrownBy", "Expect", "verify"}
_FILLER = {"to", "be", "been", "is", "that", "which", "and", "has", "have", "with", "at", "deep"}
_FILLER |= {"as", "describedAs", "withFailMessage", "not", "does"}
_PROJECTIONS = {"resolves", "rejects", "extracting", "eventually", "usingRecursiveComparison"}


def _word(method: str) -> tuple[str, bool]:
    """The matcher without its framework's prefix, and whether it is negated."""
    word = method.replace("_", "").rstrip("!").lower()
    for _ in range(2):
        if word not in _UNARY and word not in _BINARY:
            word = _PREFIX.sub("", word)
    if word not in _BINARY and (negated := re.fullmatch(r"(?:doesnot|not)(.+)", word)):
        return negated[1], True
    return word, False


def expects_failure(method: str) -> bool:
    word, negated = _word(method)
    return not negated and bool(_RAISES.fullmatch(word) or word == "thatthrownby")


def claim_of(callee: str, call: Term, dialect: Dialect) -> Term | None:
    """What a call asserts, or None if it is no assertion. `callee` is as it was written."""
    if _FAILS.fullmatch(callee):
        return FALSE
    if (claim := fluent_claim(call, dialect)) is not None:
        return claim
    owner, _, method = callee.rpartition(".")
    given = positional(call)
    if callee == "done" and len(given) == 1 and dialect.language == "javascript":
        return FALSE if last_name(given[0]).endswith("Error") else negate(given[0])
    if method == "assertThat" and len(given) > 1:
        return _hamcrest(given[-2], given[-1], dialect)
    if method in ("Assert", "Check") and len(given) > 1 and dialect.language == "go":  # quicktest
        return _matcher(last_name(given[1]), given[0], given[2:], dialect)
    if method == "expect" and owner and given and dialect.language == "javascript":
        request = call[0]  # supertest
        while request.kind == "attr" and request[0].kind == "asserted":
            request = request[0][0][0]
        return op("responds", *request.parts, *given)
    if dialect.language == "javascript" and _SUBTEST.fullmatch(owner):
        owner, method = "t", method.replace("error", "ifError")
    elif dialect.language == "go" and owner == "s" and len(given) > 1:
        owner = "suite"
    by_owner = owner.rpartition(".")[2] in _ASSERTING_OWNERS
    by_name = bool(_CHECKING_NAME.match(method)) or callee in ("pytest.raises", "raises")
    if method in _NOT_ASSERTIONS or owner == "console" or not (by_name or by_owner):
        return None
    return _xunit_claim(owner, method, call, dialect)


def _xunit_claim(owner: str, method: str, call: Term, dialect: Dialect) -> Term | None:
    (word, negated), given = _word(method), positional(call)
    claim: Term | None
    if dialect.language == "go":
        given = [each for each in given if each != name("t") and last_name(each) != "T"]
        word = word if word in _UNARY or word in _BINARY else word.removesuffix("f")
    if dialect.message_first and len(given) > (1 if word in _UNARY else 2):
        has_delta = len(given) == 3 and not _is_text(given[0]) and _is_delta(given[2])
        given = given if has_delta else given[1:]
    if word.startswith("called") and call[0].parts and dialect.language == "python":
        claim = _called(word, call[0][0], call.parts[1:])
        return negate(claim) if negated else claim
    claim = _static_claim(word, given, keywords(call), dialect, owner)
    if claim is not None:
        return negate(claim) if negated else claim
    if _CHECKING_NAME.match(method) or owner.endswith(("assert", "require")) or method in _TAP:
        subject = call[0].parts if owner not in ("self", *_ASSERTING_OWNERS) else ()
        options = [p for p in call.parts[1:] if p.kind == "pair" and p[0].text != "msg"]
        return op(method if "call" in method else f"other {method}", *subject, *given, *options)
    return None


def _called(word: str, mock: Term, given: Sequence[Term]) -> Term:
    """How often a mock was called, and with what."""
    count = call_count(mock)
    if word == "called":
        return relate("!=", count, number(0))
    if word == "calledtimes" and given:
        return relate("==", count, given[0])
    if "once" not in word:
        return op(word, mock, *given)
    arguments = op("calledwith", mock, *given) if word.endswith("with") else TRUE
    return op("and", relate("==", count, number(1)), arguments)


def _is_delta(term: Term) -> bool:
    return term.kind == "num" or (term.kind == "name" and term.text.isupper())


def _is_text(term: Term) -> bool:
    return term.kind == "str" or (term.is_op("+") and any(p.kind == "str" for p in walk(term)))


def _static_claim(
    word: str, given: list[Term], options: dict[str, Term], dialect: Dialect, owner: str
) -> Term | None:
    if word in ("equal", "deepequal") and dialect.loose_equal and owner == "assert":
        return relate("loose==", *given[:2]) if len(given) > 1 else None
    if word == "equals" and dialect.language == "java" and given[2:] and _is_delta(given[2]):
        return _near("indelta", [given[1], given[0], given[2]], options)
    if word == "instanceof" and dialect.language == "java":
        given = given[1::-1]
    if word == "allclose":
        return simplify(call("allclose", *given[:2], *(pair(*each) for each in options.items())))
    if word == "all":
        return TRUE  # The assertions are in its callbacks.
    return _matched(word, given, options)


def _matched(word: str, given: list[Term], options: dict[str, Term]) -> Term | None:
    if word in _UNARY and given:
        return _UNARY[word](given[0])
    if word in _BINARY and len(given) > 1:
        return _BINARY[word](*given[:2])
    if word in _NEAR and len(given) > 1:
        return _near(word, given, options)
    if _RAISES.fullmatch(word) and given:
        return _raises([*given, *([options["match"]] if "match" in options else [])], word)
    return None


def _near(word: str, given: list[Term], options: dict[str, Term]) -> Term:
    margin = (
        options.get("delta")
        or options.get("places")
        or options.get("decimal")
        or next(iter(given[2:]), None)
    )
    if word in ("indelta", "approximately") or "delta" in options:
        tolerance = margin or number(0)
    elif margin is not None and margin.kind == "call" and positional(margin):
        tolerance = positional(margin)[0]  # AssertJ's within(0.1)
    elif margin is not None and (margin.kind != "num" or not re.fullmatch(r"-?\d\d?", margin.text)):
        tolerance = margin
    else:
        digits = int(margin.text) if margin else 2 if word == "closeto" else 7
        tolerance = number(0.5 * 10**-digits)
    return op("near", given[0], given[1], tolerance, number(0))


def _raises(given: Sequence[Term], word: str = "") -> Term:
    """raises(action, exception type, message), however the framework orders them."""
    actions = [each for each in given if each.kind == "closure"]
    if actions:
        action = actions[0][-1] if actions[0].parts else NOTHING
        details = [each for each in given if each.kind != "closure"]
    elif word.startswith("raises"):  # assertRaises(Error, function, *arguments)
        count = 2 if "regex" in word else 1
        action, details = Term("call", "", given[count:] or [NOTHING]), list(given[:count])
    else:
        action, details = given[0], list(given[1:])
    if (
        details
        and details[0].kind == "map"
        and {*(fields := keywords(details[0]))} <= {"name", "message"}
    ):
        kind = name(fields["name"].text) if "name" in fields else NOTHING
        return op("raises", action, kind, fields.get("message", NOTHING))
    if details and details[0].kind == "call" and [p.kind for p in details[0].parts[1:]] == ["str"]:
        return op("raises", action, *details[0].parts)  # toThrow(new TypeError("why"))
    messages = [each for each in details if each.kind == "str" or each.is_op("regex")]
    types = [each for each in details if each not in messages]
    # A string after the type is what is said on failure, except in Python.
    if types and not word.startswith("raises"):
        messages = []
    return op("raises", action, *[*types, NOTHING][:1], *[*messages, NOTHING][:1])


def fluent_claim(term: Term, dialect: Dialect) -> Term | None:
    """The claim of the last link in `expect(x).not.toBe(1)` or `assertThat(x).isEmpty()`."""
    links: list[tuple[str, list[Term]]] = []
    current = term
    while not (current.kind == "call" and last_name(current) in _SUBJECTS and current.parts[1:]):
        link = current[0] if current.kind == "call" else current
        if link.kind != "attr":
            return None
        if link.text == "should":
            current = Term("call", "", (name("expect"), link[0]))
            break
        links.insert(0, (link.text, positional(current)))
        current = link[0][0] if link[0].kind == "asserted" else link[0]
    root = last_name(current)
    if not links or (root == "verify" and dialect.language != "java"):
        return None
    if root == "expect" and current[0].kind == "attr" and dialect.language == "javascript":
        return None
    if root == "verify":
        times = [each for each in current.parts[2:] if each != call("times", number(1))]
        return op("verify", current[1], *times, name(links[-1][0]), *links[-1][1])
    if root == "assertThatThrownBy":
        method, given = links[-1]
        known = method.startswith(("isInstanceOf", "isExactly", "hasMessage"))
        return _raises([current[1], *given]) if known else op(method, current[1], *given)

    (method, given), subject = links[-1], current[1]
    if (
        method in _PROJECTIONS
        or (method in _FILLER and not given)
        or method in ("as", "describedAs")
    ):
        return TRUE
    for projection, arguments in links[:-1]:
        if projection in _PROJECTIONS - {"resolves"} or projection == "property":
            subject = op(projection, subject, *arguments)
    claim = _matcher(method, subject, given, dialect)
    return negate(claim) if any(link == "not" for link, _ in links[:-1]) else claim


def _matcher(method: str, subject: Term, given: list[Term], dialect: Dialect) -> Term:
    word, negated = _word(method)
    claim: Term | None
    if word in ("true", "false") and not dialect.typed:
        claim = relate("==", subject, TRUE if word == "true" else FALSE)
    elif method == "toStrictEqual" and given and given[0].kind not in SCALARS:
        claim = op("strictly", relate("==", subject, given[0]))
    elif word == "closeto" and method == "closeTo" and len(given) > 1:
        claim = _near("indelta", [subject, *given], {})
    elif word in ("contains", "contain") and len(given) > 1:
        claim = op("and", *[relate("in", each, subject) for each in given])
    elif word == "matchinlinesnapshot" and given and re.fullmatch(r'"[^\n]*"', given[0].text):
        claim = relate("==", subject, Term("str", given[0].text[1:-1]))
    elif re.match("(been)?called", word):
        claim = _called(word.removeprefix("been"), subject, given)
    elif word == "containsexactly":
        claim = relate("==", subject, Term("list", "", given))
    elif word == "property" and given:
        value = Term("attr", given[0].text, [subject])
        claim = relate("==", value, given[1]) if given[1:] else op("property", subject, given[0])
    else:
        claim = _matched(word, [subject, *given], {})
    claim = claim or op(word.replace("been", ""), subject, *given)
    return negate(claim) if negated else claim


def _hamcrest(subject: Term, matcher: Term, dialect: Dialect) -> Term:
    method, given = last_name(matcher), positional(matcher)
    if matcher.kind != "call":
        return relate("==", subject, matcher)
    if method in ("is", "not") and len(given) == 1:
        nested = given[0].kind == "call" and given[0][0].kind == "name"
        claim = _hamcrest(subject, given[0], dialect) if nested else relate("==", subject, given[0])
        return negate(claim) if method == "not" else claim
    return _matcher(method.removesuffix("Value"), subject, given, dialect)
