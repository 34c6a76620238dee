"""Statements that fail a test, and constructs that expect or swallow a failure."""

import re
from collections.abc import Iterable

from toolkit.integrity.claims.expectations import Bypass
from toolkit.integrity.terms import (
    FALSE,
    TRUE,
    Term,
    keywords,
    last_name,
    name,
    op,
    quoted,
    thunk,
    walk,
)


def fails(statement: Term) -> bool:
    if statement.kind == "block":
        return any(map(fails, statement.parts))
    if statement.kind != "call":
        return statement.kind == "throw"
    if statement.arguments[:1] == (FALSE,):
        return last_name(statement) in ("assert", "assertTrue", "ok")
    return bool(re.fullmatch(r"fail|Fatalf?|Errorf?|panic!?|done", last_name(statement)))


def as_raising(attempt: Term, *, catch_must_run: bool) -> Term | None:
    """`try { act(); fail() } catch (Error)` as the claim that act() raises.

    The `fail()` is not needed where the test counts its assertions, and all are in the catch.
    """
    body, catches, otherwise, _ = attempt.parts
    steps = [*body.parts, *(part for each in otherwise.parts for part in each.parts)]
    if not catches.parts or not steps:
        return None
    if len(steps) > 1 and fails(steps[-1]):
        steps.pop()
    elif not (catch_must_run and name("expect") in {*walk(catches)} - {*walk(body)}):
        return None
    types = catches[0][0].parts
    return Term("call", "", (name("raises"), *types, thunk(*steps)), attempt.source)


def flag_set_by(attempt: Term) -> Term | None:
    """The `thrown` of `try { act() } catch (Error) { thrown = true }`."""
    catches = attempt[1].parts
    if len(catches) != 1 or len(catches[0].body.parts) != 1:
        return None
    step = catches[0].body[0]
    return step[0] if step.kind == "assign" and step[0].kind == "name" and step[1] == TRUE else None


def swallowing(catches: Iterable[Term]) -> list[Bypass]:
    return [
        Bypass(op("swallowed", each[0]), f"its failure is swallowed by {quoted(each.code)}")
        for each in catches
        if not any(map(fails, each.body.parts))
    ]


def expecting_failure(test: Term, marks: Iterable[Term]) -> Term:
    """The test's body. `#[should_panic]` and `@Test(expected = ...)` say that it raises."""
    for mark in marks:
        if last_name(mark) == "should_panic":
            details = [each[-1] for each in mark.arguments if each.parts]
        elif last_name(mark) == "Test" and "expected" in keywords(mark):
            details = [keywords(mark)["expected"]]
        else:
            continue
        return Term("call", "", (name("raises"), *details, thunk(test.body)), mark.source)
    return test.body
