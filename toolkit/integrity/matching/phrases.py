"""Says what happened to each lost expectation, in the test's own words."""

from collections.abc import Iterator
from functools import cache

from toolkit.integrity.claims.expectations import DeclaredTest, Expectation
from toolkit.integrity.claims.implication import is_vacuous
from toolkit.integrity.matching.losses import CANDIDATES, Index, Loss
from toolkit.integrity.matching.subsumption import (
    claims_as_much,
    dropped_steps,
    reordered_step,
    tampering,
)
from toolkit.integrity.terms import SCALARS, Term, last_name, quoted, same_shape, subterms

_CONTEXT_CHARACTERS = 60


def explain(loss: Loss) -> Iterator[str]:
    if (successor := loss.successor) is None:
        for expectation in loss.expectations:
            dropped = loss.test_remains and _row(expectation)
            yield f"row {dropped} dropped" if dropped else "test deleted or no longer collected"
        return
    index = Index((successor, expectation) for expectation in loss.newcomers)
    statements = {expectation.statement.code for expectation in successor.expectations}
    code, lost = successor.function.code, loss.expectations[:CANDIDATES]
    likest = cache(lambda new: max(lost, key=lambda old: _shared(new, old.claim)))
    for old in loss.expectations:
        only = len(loss.expectations) == len(loss.newcomers) == 1
        related = loss.newcomers if only else [new for _, new in index.related(old)]
        heirs = [new for new in related if _takes_the_place(new, old, likest(new.claim))]
        written = old.statement.code
        if phrase := _undermined(old, related, successor) or _replaced(old, heirs, code):
            yield phrase
        elif written in statements and _row(old):
            yield f"row {_row(old)} dropped"
        else:
            idle = written not in statements and written in code
            yield f"{quoted(written)} {'can no longer fail' if idle else 'removed'}"


def _shared(one: Term, other: Term) -> int:
    return len(subterms(one) & subterms(other))


def _takes_the_place(new: Expectation, old: Expectation, rival: Expectation) -> bool:
    """Whether it is about the same thing, and the lost statement most like it is no more so."""
    now, was = subterms(new.claim), subterms(old.claim)
    shared = now.intersection(old.claim.parts) | was.intersection(new.claim.parts)
    is_heir = len(now & was) >= _shared(new.claim, rival.claim)
    same_call = shared and [*map(_verb, old.claim.parts)] == [*map(_verb, new.claim.parts)]
    fits = same_call or is_vacuous(new.claim) or any(each.kind not in SCALARS for each in shared)
    return (fits and is_heir) or new.statement.code == old.statement.code


def _undermined(
    old: Expectation, related: list[Expectation], successor: DeclaredTest
) -> str | None:
    """The phrase for a claim that is still made, but means less."""
    code = quoted(old.statement.code)
    for new in (each for each in related if claims_as_much(each, old)):
        if bypasses := sorted(
            new.bypasses - old.bypasses, key=lambda g: (not g.whole_test, g.phrase)
        ):
            return bypasses[0].phrase if bypasses[0].whole_test else f"{code}: {bypasses[0].phrase}"
        if dropped := dropped_steps(old, new, successor):
            added = (step for step in new.setup if step not in old.setup)
            if rival := next((each for each in added if _verb(each) == _verb(dropped[0])), None):
                return f"set-up changed: {_difference(dropped[0], rival) or quoted(rival.code)}"
            return f"set-up changed: {quoted(dropped[0].code)} removed"
        if moved := reordered_step(old, new):
            return f"set-up changed: {quoted(moved.code)} comes later"
        if steps := tampering(old, new):
            return f"{quoted(steps[0].code)} rewrites the value before {code}"
    return None


def _verb(step: Term) -> str:
    return last_name(step) or step.text


def _replaced(old: Expectation, related: list[Expectation], test_code: str) -> str | None:
    """Another claim stands where this one did."""
    written = old.statement.code
    heirs = [each for each in related if not each.claim.is_op("runs") or old.claim.is_op("runs")]
    if not heirs:
        return None
    heirs.sort(key=lambda new: -_shared(old.claim, new.claim))
    closest = max(heirs, key=lambda new: (new.statement.code == written, _row(new) == _row(old)))
    if closest.statement.code != written:
        suffix = ", which is always true" if is_vacuous(closest.claim) else ""
        return f"{_became(old.statement, closest.statement)}{suffix}"
    if _row(old) != _row(closest):
        return f"row {_row(old)} became {_row(closest)}" if _row(closest) and _row(old) else None
    difference = _difference(old.claim, closest.claim) or f"the test is now {quoted(test_code)}"
    return f"{quoted(written)} checks something else: {difference}"


def _difference(old: Term, new: Term) -> str | None:
    """The innermost written code that differs, on the way to the first difference."""
    found = None
    while True:
        if old.source and new.source and old.code != new.code:
            found = _became(old, new)
        differing = [(a, b) for a, b in zip(old.parts, new.parts, strict=False) if a != b]
        if not differing or not same_shape(old, new):
            return found
        old, new = differing[0]


def _became(old: Term, new: Term) -> str:
    """Long code is cut so that its first difference shows."""
    a, b = old.code, new.code
    start = next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), 0)
    if start > 2 * _CONTEXT_CHARACTERS:
        a, b = (f"…{code[start - _CONTEXT_CHARACTERS :]}" for code in (a, b))
    return f"{quoted(a)} became {quoted(b)}"


def _row(expectation: Expectation) -> str:
    written = [row for row in expectation.rows if not row.is_op("item")]
    cells = ([row] if row.source or row.text else row.parts for row in written)
    return " ".join(quoted(", ".join(cell.code for cell in row)) for row in cells)
