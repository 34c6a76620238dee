"""Pairs the tests before an edit with the tests after it, and finds the checks that were lost."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from toolkit.integrity.claims.checks import CHECKS_ARE_MADE, Check, DeclaredTest
from toolkit.integrity.claims.simplifying import relate
from toolkit.integrity.matching.covering import covers
from toolkit.integrity.terms import NULL, SCALARS, Term, Volatile, walk

# How many of the new checks about the same calls are tried for each lost one.
CANDIDATES = 60
TOPICS = 12  # How many parts of a claim it can be found by.
_NEW_FILES = ""


@dataclass(frozen=True)
class Loss:
    """The checks of one old test that no new check answers."""

    test: DeclaredTest
    successor: DeclaredTest | None
    checks: list[Check]
    # The checks that answer to none of the old ones, in the successor or the likeliest test.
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
        missing[old] = _unanswered(missing[old], old, new, fresh[new])
    # What is left may have gone to another test: split off, merged, or made a row of a table.
    elsewhere = Index((test, check) for test, checks in fresh.items() for check in checks)
    strangers = _strangers(before, [test for test in after if test not in predecessors])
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
            unpaired = strangers[test.path] or strangers[_NEW_FILES]
            likely = successor or (unpaired.pop() if unpaired else None)
            newcomers = fresh[likely] if likely else []
            yield Loss(test, successor, lost, newcomers, (test.path, test.title) in places)


def _strangers(
    before: Sequence[DeclaredTest], unpaired: Sequence[DeclaredTest]
) -> dict[str, list[DeclaredTest]]:
    """By file, last first. A test that was both renamed and changed is likely to be among them."""
    known = {test.path for test in before}
    by_file = defaultdict(list)
    for test in reversed(unpaired):
        by_file[test.path if test.path in known else _NEW_FILES].append(test)
    return by_file


def _repeats(test: DeclaredTest, holders: Sequence[DeclaredTest]) -> bool:
    """Whether a test that is gone did nothing here that another does not do as well."""
    return bool(test.calls) and any(
        test.calls.keys() <= other.calls.keys() for other in holders[:CANDIDATES]
    )


def _beyond(test: DeclaredTest, other: DeclaredTest | None) -> list[Check]:
    """The checks that `test` makes more often than `other` does."""
    remaining = Counter(other.checks if other else ())
    found = []
    for check in test.checks:
        remaining[check] -= 1
        if remaining[check] < 0:
            found.append(check)
    return found


def _unanswered(
    missing: list[Check], test: DeclaredTest, successor: DeclaredTest, fresh: list[Check]
) -> list[Check]:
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
    if not any(each.guards or each.in_callback for each in successor.checks):
        rest = [check for check in rest if check.claim != CHECKS_ARE_MADE]  # They cannot but be.
    rest = [
        check
        for check in rest
        if not any(covers(each, check, successor) for _, each in index.related(check))
    ]
    return [check for check in rest if not _is_absorbed(check, test, successor)]


def _is_absorbed(check: Check, test: DeclaredTest, successor: DeclaredTest) -> bool:
    """Whether it follows from another check that both tests make.

    To drop such a check is still to remove an assertion, unless the two were merged into one, or
    it says only that a call returns or raises, or that what the other unwraps is there.
    """
    covering = [each for each in successor.checks[:CANDIDATES] if covers(each, check, successor)]
    if not covering or check.claim.is_op("runs", "raises"):
        return bool(covering)
    unwrapped = {part[0] for each in covering for part in walk(each.claim) if part.is_op("unwrap")}
    if any(check.claim == relate("!=", each, NULL) for each in unwrapped):
        return True
    written = {each.statement.code for each in test.checks}
    return any(
        each.claim != check.claim and each.statement.code not in written for each in covering
    )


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
