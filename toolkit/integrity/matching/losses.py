"""Pairs the tests before an edit with those after it, and finds the lost expectations."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from toolkit.integrity.claims.expectations import ASSERTIONS_RUN, DeclaredTest, Expectation
from toolkit.integrity.claims.normal_form import relate
from toolkit.integrity.matching.subsumption import covers
from toolkit.integrity.terms import NULL, SCALARS, Term, Volatile, walk

# How many of the new expectations about the same calls are tried for each lost one.
CANDIDATES = 60
TOPICS = 12  # How many parts of a claim it can be found by.
_NEW_FILES = ""


@dataclass(frozen=True)
class Loss:
    """The expectations of one old test that no new expectation answers."""

    test: DeclaredTest
    successor: DeclaredTest | None
    expectations: list[Expectation]
    # The expectations that answer to none of the old ones, in the successor or the likeliest test.
    newcomers: list[Expectation]
    # In JavaScript each row of a table is a test of its own, under one title.
    test_remains: bool


def successors(
    before: Sequence[DeclaredTest], after: Sequence[DeclaredTest]
) -> dict[DeclaredTest, DeclaredTest]:
    """What each old test became: the same by place, else by content, name or likeness."""
    keys: list[Callable[[DeclaredTest], object]] = [
        lambda test: (test.path, test.title, tuple(test.expectations)),
        lambda test: (test.path, test.title),
        lambda test: (test.name, test.function.body),
        lambda test: frozenset(expectation.claim for expectation in test.expectations),
        lambda test: test.title,
        lambda test: test.name,
        lambda test: test.expectations[0].claim if test.expectations else test,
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
        for expectation in test.expectations:
            holders[expectation].append(test)
    predecessors = {new: old for old, new in paired.items()}
    fresh = {test: _beyond(test, predecessors.get(test)) for test in after}
    missing = {test: _beyond(test, paired.get(test)) for test in before}
    for old, new in paired.items():
        missing[old] = _unanswered(missing[old], old, new, fresh[new])
    # What is left may have gone to another test: split off, merged, or made a row of a table.
    elsewhere = Index((test, each) for test, made in fresh.items() for each in made)
    strangers = _strangers(before, [test for test in after if test not in predecessors])
    for test in before:
        successor = paired.get(test)
        lost = [
            expectation
            for expectation in missing[test]
            if not (successor is None and _repeats(test, holders.get(expectation, ())))
            and not any(
                other is not successor and covers(candidate, expectation, other)
                for other, candidate in elsewhere.related(expectation)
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
    """The unpaired new tests by file, last first. One may be an old test, renamed and changed."""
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


def _beyond(test: DeclaredTest, other: DeclaredTest | None) -> list[Expectation]:
    """The expectations that `test` makes more often than `other` does."""
    if other and other.expectations is test.expectations:
        return []
    remaining = Counter(other.expectations if other else ())
    found = []
    for expectation in test.expectations:
        remaining[expectation] -= 1
        if remaining[expectation] < 0:
            found.append(expectation)
    return found


def _unanswered(
    missing: list[Expectation],
    test: DeclaredTest,
    successor: DeclaredTest,
    fresh: list[Expectation],
) -> list[Expectation]:
    """Takes out of `fresh` each expectation that stands for a missing one."""
    by_claim = defaultdict(list)
    for expectation in fresh:
        by_claim[_unordered(expectation.claim)].append(expectation)
    rest = []
    for expectation in missing:
        same = by_claim[_unordered(expectation.claim)]
        twins = (each for each in same[:CANDIDATES] if covers(each, expectation, successor))
        if twin := next(twins, None):
            same.remove(twin)
        else:
            rest.append(expectation)
    fresh[:] = [expectation for expectations in by_claim.values() for expectation in expectations]
    index = Index((successor, expectation) for expectation in fresh)
    if not any(each.bypasses or each.in_callback for each in successor.expectations):
        rest = [each for each in rest if each.claim != ASSERTIONS_RUN]  # They always run.
    rest = [o for o in rest if not any(covers(new, o, successor) for _, new in index.related(o))]
    return [expectation for expectation in rest if not _is_absorbed(expectation, test, successor)]


def _is_absorbed(expectation: Expectation, test: DeclaredTest, successor: DeclaredTest) -> bool:
    """Whether it follows from another expectation that both tests make.

    To drop it is still to remove an assertion, unless the two were merged into one, or
    it says only that a call returns or raises, or that what the other unwraps is there.
    """
    covering = [
        each for each in successor.expectations[:CANDIDATES] if covers(each, expectation, successor)
    ]
    if not covering or expectation.claim.is_op("runs", "raises"):
        return bool(covering)
    unwrapped = {part[0] for each in covering for part in walk(each.claim) if part.is_op("unwrap")}
    if any(expectation.claim == relate("!=", each, NULL) for each in unwrapped):
        return True
    written = {each.statement.code for each in test.expectations}
    return any(
        each.claim != expectation.claim and each.statement.code not in written for each in covering
    )


def _unordered(claim: Term) -> object:
    return frozenset(claim.parts) if claim.is_op("==") else claim


class Index:
    """Finds the expectations that are about the same things, so that not every pair is tried."""

    def __init__(self, expectations: Iterable[tuple[DeclaredTest, Expectation]]) -> None:
        self.by_topic: dict[object, list[tuple[DeclaredTest, Expectation]]] = defaultdict(list)
        for test, expectation in expectations:
            for topic in self._topics(expectation):
                self.by_topic[topic].append((test, expectation))

    def related(self, expectation: Expectation) -> Iterator[tuple[DeclaredTest, Expectation]]:
        groups = sorted((self.by_topic.get(t, []) for t in self._topics(expectation)), key=len)
        return islice(chain.from_iterable(groups), CANDIDATES)

    @staticmethod
    def _topics(expectation: Expectation) -> list[object]:
        parts = (part for part in walk(expectation.claim) if part.kind not in SCALARS)
        flags = (part for part in expectation.claim.parts if isinstance(part, Volatile))
        return [_unordered(expectation.claim), *flags, *islice(parts, TOPICS)]
