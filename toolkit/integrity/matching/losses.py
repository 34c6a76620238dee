"""Pairs the tests before an edit with those after it, and finds the lost expectations."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from toolkit.integrity.claims.expectations import ASSERTIONS_RUN, DeclaredTest, Expectation
from toolkit.integrity.claims.normal_form import relate
from toolkit.integrity.limits import MEMO
from toolkit.integrity.matching.subsumption import covers
from toolkit.integrity.terms import NULL, SCALARS, Term, Volatile, last_name, listed, walk
from toolkit.integrity.word_tables import word_set

# How many of the new expectations about the same calls are tried for each lost one.
CANDIDATES = 60
TOPICS = 12  # How many parts of a claim it can be found by.
_NEW_FILES = ""
# The names that normal forms and idioms put in place of other spellings, as `jest` for `vi`.
_IMPLIED = word_set("isinstance undefined allclose expect range context t when jest __dirname")
_IMPLIED |= word_set("tmp_path Mock")
# The old expectations that a successor does not answer, and its own that answer none.
_Differences = tuple[list[Expectation], list[Expectation]]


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
    shared = {test.place for test in before} & {test.place for test in after}
    keys: list[Callable[[DeclaredTest], object]] = [
        lambda test: (test.place, test.identity),
        lambda test: (test.place, *test.expectations) if test.place in shared else test,
        lambda test: test.place,
        lambda test: (test.name, test.function.body),
        lambda test: frozenset(expectation.claim for expectation in test.expectations),
        lambda test: test.title,
        lambda test: test.name,
        lambda test: test.expectations[0].claim if test.expectations else test,
    ]
    paired: dict[DeclaredTest, DeclaredTest] = {}
    for key in keys:
        if len(paired) == min(len(before), len(after)):
            break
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
    places = {test.place for test in after}
    predecessors = {new: old for old, new in paired.items()}
    left = {old: _differences(old, paired.get(old)) for old in before}

    def fresh(test: DeclaredTest) -> list[Expectation]:
        return left[predecessors[test]][1] if test in predecessors else test.expectations

    # What is left may have gone to another test: split off, merged, or made a row of a table.
    near = about_the_same(((old, e) for old in before for e in left[old][0]), after)
    elsewhere = Index((test, each) for test in near for each in fresh(test))
    strangers = _strangers(before, [test for test in after if test not in predecessors])
    for test, (missing, _) in left.items():
        successor = paired.get(test)
        lost = [
            expectation
            for expectation in missing
            if not any(
                other is not successor and covers(candidate, expectation, other)
                for other, candidate in elsewhere.related(expectation)
            )
        ]
        if lost := lost if successor else _not_repeated(lost, test, after):
            unpaired = strangers[test.path] or strangers[_NEW_FILES]
            likely = successor or (unpaired.pop() if unpaired else None)
            newcomers = fresh(likely) if likely else []
            yield Loss(test, successor, lost, newcomers, test.place in places)


def _strangers(
    before: Sequence[DeclaredTest], unpaired: Sequence[DeclaredTest]
) -> dict[str, list[DeclaredTest]]:
    """The unpaired new tests by file, last first. One may be an old test, renamed and changed."""
    known = {test.path for test in before}
    by_file = defaultdict(list)
    for test in reversed(unpaired):
        by_file[test.path if test.path in known else _NEW_FILES].append(test)
    return by_file


def about_the_same(
    lost: Iterable[tuple[DeclaredTest, Expectation]], tests: Sequence[DeclaredTest]
) -> Sequence[DeclaredTest]:
    """The tests that can reach a name in a lost claim. No other is followed in search of it."""
    names = [{p.text for p in walk(e.claim) if p.kind == "name"} & test.words for test, e in lost]
    wanted = set[str]().union(*names)
    return [test for test in tests if not wanted.isdisjoint(test.words)] if all(names) else tests


def _not_repeated(
    lost: list[Expectation], test: DeclaredTest, others: Sequence[DeclaredTest]
) -> list[Expectation]:
    """Those that no other test makes, along with every call that this one made.

    A test is followed only if it can reach all the names in those calls and in a lost claim.
    """
    calls = test.calls.keys()
    if not calls or not lost:
        return lost
    called = ({*map(last_name, calls)} | _names(listed(calls))) & test.words
    claimed = {frozenset(_names(each.claim) & test.words) for each in lost}
    for other in others:
        reaches = lost and called <= other.words and any(map(other.words.issuperset, claimed))
        if reaches and calls <= other.calls.keys():
            made = set(other.expectations)
            lost = [each for each in lost if each not in made]
    return lost


def _names(term: Term) -> set[str]:
    """The names that a test has to mention to come by this term."""
    if term.is_op("raises"):  # The exception's type may be given as a string.
        term = term[0]
    return {part.text for part in walk(term) if part.kind in ("name", "double")} - _IMPLIED


def _differences(old: DeclaredTest, new: DeclaredTest | None) -> _Differences:
    if new is None or new.identity is old.identity:
        return [] if new else old.expectations, []
    return MEMO.get((old.demands, new.demands), lambda: _unanswered(old, new))


def _beyond(test: DeclaredTest, other: DeclaredTest) -> list[Expectation]:
    """The expectations that `test` makes more often than `other` does."""
    remaining = Counter(other.expectations)
    found = []
    for expectation in test.expectations:
        remaining[expectation] -= 1
        if remaining[expectation] < 0:
            found.append(expectation)
    return found


def _unanswered(test: DeclaredTest, successor: DeclaredTest) -> _Differences:
    by_claim = defaultdict(list)
    for expectation in _beyond(successor, test):
        by_claim[_unordered(expectation.claim)].append(expectation)
    rest = []
    for expectation in _beyond(test, successor):
        same = by_claim[_unordered(expectation.claim)]
        answers = (each for each in same[:CANDIDATES] if covers(each, expectation, successor))
        if answer := next(answers, None):
            same.remove(answer)
        else:
            rest.append(expectation)
    fresh = [expectation for expectations in by_claim.values() for expectation in expectations]
    index = Index((successor, expectation) for expectation in fresh)
    if not any(each.bypasses or each.in_callback for each in successor.expectations):
        rest = [each for each in rest if each.claim != ASSERTIONS_RUN]  # They always run.
    rest = [o for o in rest if not any(covers(new, o, successor) for _, new in index.related(o))]
    return [each for each in rest if not _is_absorbed(each, test, successor)], fresh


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
