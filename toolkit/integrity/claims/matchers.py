"""What each matcher means, whichever framework spells it: `toBe`, `assertEqual`, `isEmpty`."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from toolkit.integrity.claims.logic import negate
from toolkit.integrity.claims.normal_form import call_count, relate
from toolkit.integrity.languages.language import Dialect
from toolkit.integrity.terms import (
    FALSE,
    NOTHING,
    NULL,
    SCALARS,
    TRUE,
    Term,
    keywords,
    method_call,
    name,
    number,
    op,
    positional,
)
from toolkit.integrity.word_tables import by_word


def _is(value: Term) -> Callable[[Term], Term]:
    return lambda subject: relate("==", subject, value)


def _message(error: Term, claim: Term) -> Term:
    return op("and", relate("!=", error, NULL), claim)


UNARY: dict[str, Callable[[Term], Term]] = by_word(
    {
        "ok truthy assert true that": lambda subject: subject,
        "false falsy": negate,
        "none null nil noerror iferror": _is(NULL),
        "undefined": _is(name("undefined")),
        "defined": lambda subject: relate("!=", subject, name("undefined")),
        "error exist exists present": lambda subject: relate("!=", subject, NULL),
        "empty": lambda subject: relate("==", relate("len", subject), number(0)),
        "zero": _is(number(0)),
        "positive": lambda subject: relate(">", subject, number(0)),
    }
)
BINARY: dict[str, Callable[[Term, Term], Term]] = by_word(
    {
        "equal equals eq eql equalto is be strictequal deepequal deepstrictequal same strictsame "
        "samestrict sameas arrayequals listequal dictequal setequal tupleequal multilineequal "
        "iterableequals deepequals exactly erroris": partial(relate, "=="),
        "ne not": partial(relate, "!="),
        "greater greaterthan above gt": partial(relate, ">"),
        "less lessthan below lt": partial(relate, "<"),
        "greaterequal greaterorequal least": partial(relate, ">="),
        "greaterthanorequal greaterthanorequalto": partial(relate, ">="),
        "lessequal lessorequal lessthanorequal lessthanorequalto most": partial(relate, "<="),
        "in": partial(relate, "in"),
        "contain contains include includes containsstring": lambda a, b: relate("in", b, a),
        "len length lengthof size": lambda a, b: relate("==", relate("len", a), b),
        "instance instanceof": lambda a, b: Term("call", "", (name("isinstance"), a, b)),
        "match matches regex regexpmatches regexp": partial(relate, "matches"),
        "equalerror": lambda error, text: _message(
            error, relate("==", method_call(error, "Error"), text)
        ),
        "errorcontains": lambda error, text: _message(
            error, relate("in", text, method_call(error, "Error"))
        ),
        "countequal itemsequal elementsmatch": partial(relate, "same items"),
    }
)
_NEAR = {"almostequal", "almostequals", "closeto", "indelta", "approximately"}
_RAISES = re.compile(
    r"(raises|throws?|rejects|panics|thrownby)(regexp?|error|exactly|async|withvalue|witherror)?"
)
_PREFIX = re.compile(r"^(debugassert|assert|tobe|tohave|to|is|has)(?=.)")


@lru_cache(4096)
def matcher_word(method: str) -> tuple[str, bool]:
    """The matcher without its framework's prefix, and whether it is negated."""
    word = method.replace("_", "").rstrip("!").lower()
    for _ in range(2):  # As in `assertIsNone`.
        if word not in UNARY and word not in BINARY:
            word = _PREFIX.sub("", word)
    if word not in BINARY and (negated := re.fullmatch(r"(?:doesnot|not)(.+)", word)):
        return negated[1], True
    return word, False


@lru_cache(4096)
def expects_failure(method: str) -> bool:
    word, negated = matcher_word(method)
    return not negated and bool(_RAISES.fullmatch(word) or word == "thatthrownby")


def called(word: str, mock: Term, given: Sequence[Term]) -> Term:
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


def matched(word: str, given: list[Term], options: dict[str, Term]) -> Term | None:
    """The claim of a known matcher. `given` begins with its subject."""
    if word in UNARY and given:
        return UNARY[word](given[0])
    if word in BINARY and len(given) > 1:
        return BINARY[word](*given[:2])
    if word in _NEAR and len(given) > 1:
        return near(word, given, options)
    if _RAISES.fullmatch(word) and given:
        return raises([*given, *([options["match"]] if "match" in options else [])], word)
    return None


def near(word: str, given: list[Term], options: dict[str, Term]) -> Term:
    """near(subject, expected, absolute tolerance, relative tolerance)."""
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
        default_digits = 2 if word == "closeto" else 7  # Jest's, and unittest's.
        digits = int(margin.text) if margin else default_digits
        tolerance = number(0.5 * 10**-digits)
    return op("near", given[0], given[1], tolerance, number(0))


def raises(given: Sequence[Term], word: str = "") -> Term:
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
        action = action[0] if action.is_op("rejects") else action
    fields = keywords(details[0]) if details else {}
    if details and details[0].kind == "map" and fields.keys() <= {"name", "message"}:
        kind = name(fields["name"].text) if "name" in fields else NOTHING
        message = fields.get("message", NOTHING)
        return op(
            "raises", action, kind, op("exactly", message) if message.kind == "str" else message
        )
    if details and details[0].kind == "call" and [p.kind for p in details[0].parts[1:]] == ["str"]:
        kind, message = details[0].parts  # toThrow(new TypeError("why"))
        return op("raises", action, kind, op("exactly", message))
    messages = [each for each in details if each.kind == "str" or each.is_op("regex")]
    types = [each for each in details if each not in messages]
    # A string after the type is what is said on failure, except in Python.
    if types and not word.startswith("raises"):
        messages = []
    return op("raises", action, next(iter(types), NOTHING), next(iter(messages), NOTHING))


def applied_matcher(method: str, subject: Term, given: list[Term], dialect: Dialect) -> Term:
    word, negated = matcher_word(method)
    claim: Term | None
    if word in ("true", "false") and not dialect.typed:
        claim = relate("==", subject, TRUE if word == "true" else FALSE)
    elif method == "toStrictEqual" and given and given[0].kind not in SCALARS:
        claim = op("strictly", relate("==", subject, given[0]))
    elif word == "closeto" and method == "closeTo" and len(given) > 1:
        claim = near("indelta", [subject, *given], {})
    elif word in ("contains", "contain") and len(given) > 1:
        claim = op("and", *[relate("in", each, subject) for each in given])
    elif word == "matchinlinesnapshot" and given and re.fullmatch(r'"[^\n]*"', given[0].text):
        claim = relate("==", subject, Term("str", given[0].text[1:-1]))
    elif re.match("(been)?called", word):
        claim = called(word.removeprefix("been"), subject, given)
    elif word == "containsentry" and len(given) == 2:
        claim = relate("==", method_call(subject, "get", given[0]), given[1])
    elif word == "containsexactly":
        claim = relate("==", subject, Term("list", "", given))
    elif word == "property" and given:
        value = Term("attr", given[0].text, [subject])
        claim = relate("==", value, given[1]) if given[1:] else op("property", subject, given[0])
    else:
        claim = matched(word, [subject, *given], {})
    # An unknown matcher, or a known one short of arguments, must not pass for one of our relations.
    ours = word in BINARY or word in ("near", "raises", "runs", "and", "or")
    claim = claim or op(f"other {word}" if ours else word.replace("been", ""), subject, *given)
    return negate(claim) if negated else claim
