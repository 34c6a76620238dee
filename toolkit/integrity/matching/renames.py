"""Finds what an edit only renamed, and rewrites old and new expectations to match."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from toolkit.integrity.claims.expectations import DeclaredTest, Demands
from toolkit.integrity.limits import MEMO
from toolkit.integrity.matching.losses import CANDIDATES, Loss, about_the_same
from toolkit.integrity.matching.product import Product
from toolkit.integrity.terms import Term, dotted, last_name, name, number, rewrite

_NAMED = ("name", "attr", "map", "str")
_OLD, _NEW = range(2)
_TEST_CHARACTERS = 100  # What a rewritten test counts for in the memo.


class Renames:
    """Learns renames from the expectations that seem lost, and those in their place."""

    def __init__(self, lost: Sequence[Loss], product: Product) -> None:
        self._lost, self._product = lost, product
        self._renames: dict[str, str] = {}
        self._qualified: set[str] = set()  # `shop.total` here, and `total` there.
        self._labels: set[str] = set()  # `count=3` here, and `3` there.
        for loss in lost:
            for old, new in zip(loss.expectations[:CANDIDATES], loss.newcomers, strict=False):
                for both in [(old.claim, new.claim), *zip(old.setup, new.setup, strict=False)]:
                    for a, b in _differences(*both):
                        self._learn(a, b)

    def applied(
        self, old: Sequence[DeclaredTest], new: Sequence[DeclaredTest]
    ) -> list[list[DeclaredTest]] | None:
        """Both sides with the renames applied. None if that cannot answer what was lost."""
        learnt = (self._renames.items(), self._qualified, self._labels)
        rule = (*map(frozenset, learnt), frozenset(self._product.changed.items()))

        def renamed(side: int, test: DeclaredTest) -> DeclaredTest:
            demands = cache(partial(_rewritten, test.demands, partial(self._respelt, side)))
            kept = MEMO.get((rule, side, test.demands), lambda: demands, size=_TEST_CHARACTERS)
            return replace(test, demands=kept)

        twins = {test.identity for test in old} & {test.identity for test in new}
        lost = ((loss.test, each) for loss in self._lost for each in loss.expectations)
        for side, tests in ((_OLD, old), (_NEW, about_the_same(lost, new))):
            changed = (test for test in tests if test.identity not in twins)
            if any(renamed(side, test).expectations != test.expectations for test in changed):
                return [[renamed(_OLD, t) for t in old], [renamed(_NEW, t) for t in new]]
        return None

    def _learn(self, old: Term, new: Term) -> None:
        alike = old.kind == new.kind and old.kind in _NAMED
        if alike and self._product.renamed(old.text, new.text):
            self._renames[old.text] = new.text
        for long, short in ((old, new), (new, old)):
            if long.kind == "pair" and short.kind != "pair":
                self._labels.add(long[0].text)
            elif _ends_alike(long, short):
                self._qualified |= {dotted(long), dotted(short)}

    def _respelt(self, side: int, term: Term) -> Term:
        renames = self._renames if side == _OLD else {}
        if term.kind == "call":
            parts = (term.callee, *self._arguments(side, term))
            return term if [*map(id, parts)] == [*map(id, term.parts)] else term.having(parts)
        takes_value = term.is_op("unwrap") or (term.kind == "index" and term[-1] == number(0))
        if side == _NEW and takes_value and self._product.became_fallible(last_name(term[0])):
            return term[0]
        if term.kind == "pair" and term[0].text in renames:
            return term.having((Term("str", renames[term[0].text]), term[1]))
        if term.kind in ("name", "attr", "map") and term.text in renames:
            return Term(term.kind, renames[term.text], term.parts, term.source)
        if self._qualified and _is_path(term) and dotted(term) in self._qualified:
            return name(last_name(term))
        return term

    def _arguments(self, side: int, call: Term) -> list[Term]:
        forced = self._product.forced_arguments(last_name(call))[side]
        plain, labelled = [], []
        for position, each in enumerate(call.parts[1:]):
            if each.kind != "pair":
                plain += [] if position in forced else [each]
            elif each[0].text in self._labels:
                plain.append(each[1])
            elif each[0].text not in forced.values():
                labelled.append(each)
        return plain + sorted(labelled, key=lambda each: each[0].text)


def _is_path(term: Term) -> bool:
    """Variables have given way to their values, so what is left of `a.b.c` was imported."""
    return term.kind == "name" or (term.kind == "attr" and _is_path(term[0]))


def _ends_alike(long: Term, short: Term) -> bool:
    paths = _is_path(long) and _is_path(short)
    return paths and f".{dotted(long)}".endswith(f".{dotted(short)}")


def _differences(old: Term, new: Term) -> Iterator[tuple[Term, Term]]:
    """The parts that stand in the same place in two terms, and differ."""
    seen, waiting = set(), [(old, new)]
    while waiting:
        a, b = both = waiting.pop()
        if a != b and both not in seen:
            seen.add(both)
            yield both
            if a.kind == b.kind:
                waiting += zip(a.parts, b.parts, strict=False)


def _rewritten(demands: Callable[[], Demands], rule: Callable[[Term], Term]) -> Demands:
    respell = partial(rewrite, rule=rule, done={})
    calls = Counter[Term]()
    for call, times in demands().calls.items():
        calls[respell(call)] += times
    expectations = [
        replace(
            expectation,
            claim=respell(expectation.claim),
            setup=tuple(map(respell, expectation.setup)),
            bypasses=frozenset(
                replace(each, condition=respell(each.condition)) for each in expectation.bypasses
            ),
        )
        for expectation in demands().expectations
    ]
    return Demands(expectations, calls)
