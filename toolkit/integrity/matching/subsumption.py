"""Whether one expectation stands for another, once its bypasses and its set-up are counted."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from toolkit.integrity.claims.expectations import DeclaredTest, Expectation
from toolkit.integrity.claims.implication import implies
from toolkit.integrity.limits import MEMO
from toolkit.integrity.terms import NOTHING, Term, last_name, spelling, walk
from toolkit.integrity.word_tables import word_set

_RESHAPING = word_set("sort reverse pop remove append push update clear extend Sort Strings Ints")
_RESHAPING |= word_set("dedup retain truncate setdefault splice assign")
_BY_KEY = word_set("remove delete evict put set insert Remove Delete Put Set Store")


def covers(new: Expectation, old: Expectation, test: DeclaredTest) -> bool:
    """Whether `new`, which is one of the expectations of `test`, asks all that `old` did."""
    if not new.bypasses <= old.bypasses:
        return False
    if old.claim.is_op("runs"):
        return old.claim[0] in test.calls or old.claim[0] == NOTHING
    if not claims_as_much(new, old):
        return False
    return old.setup == new.setup or not (
        dropped_steps(old, new, test) or tampering(old, new) or reordered_step(old, new)
    )


def claims_as_much(new: Expectation, old: Expectation) -> bool:
    key = implies, spelling(new.claim), spelling(old.claim)
    return MEMO.get(key, lambda: implies(new.claim, old.claim), size=10)


def dropped_steps(old: Expectation, new: Expectation, test: DeclaredTest) -> list[Term]:
    """A step that has become part of an assertion or an assignment is still taken.

    One that set a clock or other surroundings counts only if it was given another value.
    """
    was, now = _steps(old), _steps(new)
    reset = {_setting(step) for step in now if step.kind == "surrounding" and step not in was}
    dropped = []
    for step, times in was.items():
        if step.kind == "surrounding":
            is_dropped = step not in now and _setting(step) in reset
        else:
            is_dropped = max(now[step], test.calls[step]) < (times if step.kind == "call" else 1)
        if is_dropped:
            dropped.append(step)
    return dropped


def _steps(expectation: Expectation) -> Counter[Term]:
    """How often each step was taken, counting once more if the claim takes it again."""
    steps = Counter(expectation.setup)
    steps.update(steps.keys() & walk(expectation.claim))
    return steps


def _setting(step: Term) -> tuple[str, tuple[Term, ...]]:
    """All but the value, which comes last."""
    return step.text, step.parts[:-1]


def reordered_step(old: Expectation, new: Expectation) -> Term | None:
    """The first step that has changed places with another call of the same method."""
    shared = set(old.setup) & set(new.setup)
    was, now = (_by_method(filter(shared.__contains__, each.setup)) for each in (old, new))
    moved = (a for method in was for a, b in zip(was[method], now[method], strict=True) if a != b)
    return next(moved, None)


def _by_method(steps: Iterable[Term]) -> dict[Term, list[Term]]:
    groups = defaultdict(list)
    for step in dict.fromkeys(steps):
        if step.kind == "call":
            groups[step.callee].append(step)
    return groups


def tampering(old: Expectation, new: Expectation) -> list[Term]:
    """New steps that rewrite the very value that is about to be checked."""
    known = set(old.setup)
    return [step for step in new.setup if step not in known and _rewrites(step, new)]


def _rewrites(step: Term, expectation: Expectation) -> bool:
    claim = expectation.claim
    if step.kind == "assign":
        place = step[0]
        return place in walk(claim) or place[0] in claim.parts
    if last_name(step) in _BY_KEY and any(_same_entry(step, part) for part in walk(claim)):
        return True
    if last_name(step) not in _RESHAPING:
        return _sets(step, claim)
    # Two empty lists are one term, so here only the names tell them apart.
    named = set(re.findall(r"\w+", step.code)) & set(re.findall(r"\w+", expectation.statement.code))
    reshaped = {*step.callee.parts, *step.arguments[:1]}
    return bool(named - {"self", "this"} and reshaped & {*claim.parts})


def _same_entry(step: Term, part: Term) -> bool:
    """Whether both name one entry, as `cache.remove("a")` and `cache.get("a")` do."""
    if part.kind != "call" or part == step or not (step.callee.parts and step.arguments):
        return False
    return (part.callee.parts, part.arguments) == (step.callee.parts, step.arguments[:1])


def _sets(step: Term, claim: Term) -> bool:
    """Whether the step sets what the claim reads, as `setBalance(15)` does `balance()`."""
    setter = last_name(step).lower().replace("_", "")
    getters = (last_name(part).lower().replace("_", "").removeprefix("get") for part in walk(claim))
    return setter.startswith("set") and setter.removeprefix("set") in filter(None, getters)
