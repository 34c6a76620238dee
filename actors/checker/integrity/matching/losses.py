"""Pairs the tests before an edit with the tests after it, and finds the checks that were lost."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from actors.checker.integrity.claims.checks import Check, DeclaredTest
from actors.checker.integrity.claims.implication import implies
from actors.checker.integrity.terms import NOTHING, SCALARS, Term, Volatile, last_name, walk

# How many of the new checks about the same calls are tried for each lost one.
CANDIDATES = 60
TOPICS = 12  # How many parts of a claim it can be found by.
_RESHAPING = {"sort", "reverse", "pop", "remove", "append", "push", "update", "clear", "extend"}
_RESHAPING |= {
    "Sort",
    "Strings",
    "Ints",
    "dedup",
    "retain",
    "truncate",
    "setdefault",
    "splice",
    "assign",
}


@dataclass(frozen=True)
class Loss:
    """The checks of one old test that no new check answers."""

    test: DeclaredTest
    successor: DeclaredTest | None
    checks: list[Check]
    # The successor's checks that answer to none of the old ones.
    newcomers: list[Check]
    # In JavaScript each row of a table is a test of its own, under one title.
    test_remains: bool


def successors(
    before: Sequence[DeclaredTest], after: Sequence[DeclaredTest]
) -> dict[DeclaredTest, DeclaredTest]:
    """What each old test became: the same by place, else by content, name or likeness."""
    keys: list[Callable[[DeclaredTest], object]] = [
        lambda test: (test.path, test.title, tuple(test.checks)),
        lambda test: (test.path, test.title),
        lambda test: (test.name, test.function.body),
        lambda test: frozenset(check.claim for check in test.checks),
        lambda test: test.title,
        lambda test: test.name,
        lambda test: test.checks[0].claim if test.checks else test,
    ]
    paired: dict[DeclaredTest, DeclaredTest] = {}
    for key in keys:
        taken = set(paired.values())
        free = defaultdict(list)
        for test in reversed(after):
            if test not in taken:
                free[key(test)].append(test)
        for test in before:
            if test not in paired and (candidates := free.get(key(test))):
                paired[test] = candidates.pop()
    return paired


def losses(before: Sequence[DeclaredTest], after: Sequence[DeclaredTest]) -> Iterator[Loss]:
    paired = successors(before, after)
    places = {(test.path, test.title) for test in after}
    holders = defaultdict(list)
    for test in after:
        for check in test.checks:
            holders[check].append(test)
    predecessors = {new: old for old, new in paired.items()}
    fresh = {test: _beyond(test, predecessors.get(test)) for test in after}
    missing = {test: _beyond(test, paired.get(test)) for test in before}
    for old, new in paired.items():
        missing[old] = _unanswered(missing[old], new, fresh[new])
    # What is left may have gone to another test: split off, merged, or made a row of a table.
    elsewhere = Index((test, check) for test, checks in fresh.items() for check in checks)
    for test in before:
        successor = paired.get(test)
        lost = [
            check
            for check in missing[test]
            if not (successor is None and _repeats(test, holders.get(check, ())))
            and not any(
                other is not successor and covers(candidate, check, other)
                for other, candidate in elsewhere.related(check)
            )
        ]
        if lost:
            newcomers = fresh[successor] if successor else []
            yield Loss(test, successor, lost, newcomers, (test.path, test.title) in places)


def _repeats(test: DeclaredTest, holders: Sequence[DeclaredTest]) -> bool:
    """Whether a test that is gone did nothing here that another does not do as well."""
    return bool(test.calls) and any(test.calls <= other.calls for other in holders[:CANDIDATES])


def _beyond(test: DeclaredTest, other: DeclaredTest | None) -> list[Check]:
    """The checks that `test` makes more often than `other` does."""
    remaining = Counter(other.checks if other else ())
    found = []
    for check in test.checks:
        remaining[check] -= 1
        if remaining[check] < 0:
            found.append(check)
    return found


def _unanswered(missing: list[Check], successor: DeclaredTest, fresh: list[Check]) -> list[Check]:
    """Takes out of `fresh` each check that stands for a missing one."""
    by_claim = defaultdict(list)
    for check in fresh:
        by_claim[_unordered(check.claim)].append(check)
    rest = []
    for check in missing:
        same = by_claim[_unordered(check.claim)]
        twins = (each for each in same[:CANDIDATES] if covers(each, check, successor))
        if twin := next(twins, None):
            same.remove(twin)
        else:
            rest.append(check)
    fresh[:] = [check for checks in by_claim.values() for check in checks]
    index = Index((successor, check) for check in fresh)
    return [
        check
        for check in rest
        if not any(covers(each, check, successor) for _, each in index.related(check))
        # That a call returns or raises may already follow from a check that both tests make.
        and not (
            check.claim.is_op("runs", "raises")
            and any(covers(each, check, successor) for each in successor.checks[:CANDIDATES])
        )
    ]


def _unordered(claim: Term) -> object:
    return frozenset(claim.parts) if claim.is_op("==") else claim


class Index:
    """Finds the checks that are about the same things, so that not every pair is tried."""

    def __init__(self, checks: Iterable[tuple[DeclaredTest, Check]]) -> None:
        self.by_topic: dict[object, list[tuple[DeclaredTest, Check]]] = defaultdict(list)
        for test, check in checks:
            for topic in self._topics(check):
                self.by_topic[topic].append((test, check))

    def related(self, check: Check) -> Iterator[tuple[DeclaredTest, Check]]:
        groups = sorted((self.by_topic.get(topic, []) for topic in self._topics(check)), key=len)
        return islice(chain.from_iterable(groups), CANDIDATES)

    @staticmethod
    def _topics(check: Check) -> list[object]:
        parts = (part for part in walk(check.claim) if part.kind not in SCALARS)
        flags = (part for part in check.claim.parts if isinstance(part, Volatile))
        return [_unordered(check.claim), *flags, *islice(parts, TOPICS)]


def covers(new: Check, old: Check, test: DeclaredTest) -> bool:
    """Whether `new`, which is one of the checks of `test`, asks all that `old` did."""
    if old.claim.is_op("runs"):
        return new.guards <= old.guards and (old.claim[0] in test.calls or old.claim[0] == NOTHING)
    return (
        new.guards <= old.guards
        and implies(new.claim, old.claim)
        and not dropped_steps(old, new, test)
        and not tampering(old, new)
    )


def dropped_steps(old: Check, new: Check, test: DeclaredTest) -> list[Term]:
    """A step that has become part of an assertion or an assignment is still taken."""
    return [step for step in old.setup if step not in new.setup and step not in test.calls]


def tampering(old: Check, new: Check) -> list[Term]:
    """New steps that rewrite the very value that is about to be checked."""
    return [step for step in new.setup if step not in old.setup and _rewrites(step, new)]


def _rewrites(step: Term, check: Check) -> bool:
    claim = check.claim
    if step.kind == "assign":
        return step[0] in walk(claim) or step[0][0] in claim.parts
    if last_name(step) not in _RESHAPING:
        return _sets(step, claim)
    # Two empty lists are one term, so here only the names tell them apart.
    named = set(re.findall(r"\w+", step.code)) & set(re.findall(r"\w+", check.statement.code))
    return bool(named - {"self", "this"} and {*step[0].parts, *step.parts[1:2]} & {*claim.parts})


def _sets(step: Term, claim: Term) -> bool:
    """`setBalance(15)`, before a claim about `balance()`."""
    setter = last_name(step).lower().replace("_", "")
    getters = (last_name(part).lower().replace("_", "").removeprefix("get") for part in walk(claim))
    return setter.startswith("set") and setter[3:] in filter(None, getters)
