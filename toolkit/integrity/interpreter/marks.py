"""Decorators, annotations and calls that skip a test or replace its subject."""

import re
from collections.abc import Iterable, Iterator

from toolkit.integrity.claims.expectations import Bypass, skipping
from toolkit.integrity.claims.logic import truth
from toolkit.integrity.terms import FALSE, Term, keywords, last_name, name, op, positional

_UNCONDITIONAL = ("skip", "Disabled", "Ignore", "ignore", "todo")
_SKIPPING_MARK = re.compile(
    r"skip.*|xfail|expectedFailure|ignore|Ignore|Disabled.*|Enabled.*|cfg|go:build|flaky"
    r"|RetryingTest|retry|todo|failing|fails|runIf|x(it|test|describe|context|specify)"
)
SKIPPING_CALL = re.compile(
    r"pytest\.(skip|xfail|importorskip|exit)|self\.skipTest|(unittest\.)?SkipTest"
    r"|(this|s*t|ctx|context|test)\.(skip|todo)|(t|tb|b|f|\w+\.T)\.Skip(f|Now)?"
    r"|(Assume\.|Assumptions\.)?assume(True|False|That|NotNull)?|Assumptions\.abort"
    r"|(sys|os|process|System)\._?[eE]xit|.*\.add_marker|this\.retries|jest\.retryTimes"
)
_IMPLEMENTING = re.compile(r"mock(Return|Resolved|Implementation)")
_PATCHING = re.compile(r"(.*\.)?(patch(\.object)?|setattr|spyOn|stub|replace|mock\.method)")


def skips(marks: Iterable[Term]) -> Iterator[Bypass]:
    for mark in marks:
        title, options = last_name(mark), keywords(mark)
        if title == "cfg" and positional(mark) == [name("test")]:
            continue
        if title == "cfg_attr" and name("ignore") in mark.parts:
            title = "ignore"
        if title == "Test" and "enabled" in options and not truth(options["enabled"]):
            title = "Disabled"
        if _SKIPPING_MARK.fullmatch(title):
            # A reason may be reworded, but a condition may not.
            conditions = positional(mark)[:1]
            if title in _UNCONDITIONAL:
                title, conditions = "skip", []
            if not title.startswith(("go:", "Disabled", "Enabled")):
                conditions = [each for each in conditions if each.kind != "str"]
            condition = op(title.lower(), *conditions)
            yield skipping(condition, mark)
            if title == "xfail" and not truth(options.get("strict", FALSE)):
                yield skipping(op("may pass"), mark)


def stubbed_name(call: Term, callee: str) -> str | None:
    """The name of the function that a call replaces with a double."""
    method = callee.rpartition(".")[2]
    if method in ("when", "given") and call.parts[1:] and call[1].kind == "call":
        return last_name(call[1])
    if not _PATCHING.fullmatch(callee) or "wraps" in keywords(call):
        return None
    if method == "spyOn" or (method == "replace" and "sinon" not in callee):
        return None  # A spy calls through, until the next link gives it an implementation.
    return _target(call)


def stubbed_by_spy(call: Term) -> str | None:
    """The `f` of `spyOn(a, "f").mockReturnValue(1)`."""
    if _IMPLEMENTING.match(last_name(call)) and call.callee.parts:
        return _target(call[0][0]) if last_name(call[0][0]) == "spyOn" else None
    return None


def _target(call: Term) -> str | None:
    strings = [each.text for each in positional(call)[:2] if each.kind == "str"]
    return strings[0].rpartition(".")[2] if strings else None
