"""Compares the tests of two trees. Pure: it reads only through the trees that it is given."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from toolkit.integrity import paths
from toolkit.integrity.claims.expectations import DeclaredTest
from toolkit.integrity.config.review import around_tests
from toolkit.integrity.interpreter.reach import dependents
from toolkit.integrity.interpreter.suite import Suite
from toolkit.integrity.limits import FileLimitError
from toolkit.integrity.matching.losses import Loss, losses, successors
from toolkit.integrity.matching.phrases import explain
from toolkit.integrity.matching.product import Product
from toolkit.integrity.matching.renames import Renames
from toolkit.integrity.terms import quoted
from toolkit.integrity.tree import Tree
from toolkit.integrity.weakening import Weakening

TESTS_LISTED = 10


def find_weakenings(before: Tree, after: Tree, changed: Collection[str]) -> list[Weakening]:
    """Each way in which `after` asks less than `before`, in a fixed order.

    `changed` holds every path that was added, modified or deleted.
    """
    own = _own(changed)
    old, new = Suite(before, own), Suite(after, own)
    found = {*_in_tests(old, new, own), *around_tests(old, new, own)}
    return sorted(found, key=lambda each: (each.path, each.test, each.change))


def added_tests(before: Tree, after: Tree, changed: Collection[str]) -> list[DeclaredTest]:
    """The tests that are new, and not just moved or renamed."""
    own = _own(changed)
    old, new, _ = _read(Suite(before, own), Suite(after, own), own, Suite.tests)
    known = set(successors(old, new).values())
    places = {(test.path, test.title) for test in (*old, *known)}
    added = {(t.path, t.title): t for t in new if t.name and (t.path, t.title) not in places}
    return list(added.values())


def implementation_changes(before: Tree, after: Tree, changed: Collection[str]) -> list[str]:
    """The changed paths that are product code: not tests, their support, set-up or docs."""
    own = _own(changed)
    old, new = Suite(before, own), Suite(after, own)
    return [
        path
        for path in own
        if paths.may_be_product(path) and old.product_code(path) != new.product_code(path)
    ]


def _own(changed: Collection[str]) -> list[str]:
    return sorted(path for path in changed if not paths.is_foreign(path))


def _read(
    before: Suite,
    after: Suite,
    files: Collection[str],
    tests: Callable[[Suite, str], list[DeclaredTest]],
) -> tuple[list[DeclaredTest], list[DeclaredTest], list[Weakening]]:
    old: list[DeclaredTest] = []
    new: list[DeclaredTest] = []
    unreadable = []
    for path in files:
        try:
            old_tests, new_tests = tests(before, path), tests(after, path)
        except FileLimitError as error:
            if before.text(path):
                unreadable.append(error.finding(path))
        else:
            old += old_tests
            new += new_tests
    return old, new, unreadable


def _in_tests(before: Suite, after: Suite, changed: list[str]) -> Iterator[Weakening]:
    files = [*changed, *dependents(before, after, changed)]
    old, new, unreadable = _read(before, after, files, Suite.tests_and_doctests)
    yield from unreadable
    lost = list(losses(old, new))
    if lost and Renames(lost, Product(before, after, changed)).apply(old, new):
        lost = list(losses(old, new))
    # The parser skips what it cannot read, so tests may only seem to be gone.
    broken = {
        path
        for path in {loss.test.path for loss in lost}
        if after.has_syntax_error(path) and not before.has_syntax_error(path)
    }
    yield from _summarised(lost, broken)

    focused = {test.name for test in old if test.exclusive}
    for test in new:
        if test.exclusive and test.name not in focused:
            yield Weakening(
                test.path, test.title, "made exclusive by `only`: other tests do not run"
            )


def _summarised(lost: list[Loss], broken: Collection[str]) -> Iterator[Weakening]:
    """One change that reaches many tests of a file is one finding."""
    titles: dict[tuple[str, str], set[str]] = defaultdict(set)
    for loss in lost:
        cause = " (the file now has a syntax error)" if loss.test.path in broken else ""
        for change in explain(loss):
            titles[loss.test.path, change + cause].add(loss.test.title)
    for (path, change), tests in titles.items():
        if len(tests) > TESTS_LISTED:
            yield Weakening(
                path, "", f"{change}, in {len(tests)} tests: {quoted(', '.join(sorted(tests)))}"
            )
        else:
            yield from (Weakening(path, title, change) for title in tests)
