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
    old, new, own = _suites(before, after, changed)
    found = {*_in_tests(old, new, own), *around_tests(old, new, own)}
    return sorted(found, key=lambda each: (each.path, each.test, each.change))


def added_tests(before: Tree, after: Tree, changed: Collection[str]) -> list[DeclaredTest]:
    """The tests that are new, and not just moved or renamed."""
    old, new, _ = _read(*_suites(before, after, changed), Suite.tests)
    known = {test.place for test in (*old, *successors(old, new).values())}
    return [*{test.place: test for test in new if test.name and test.place not in known}.values()]


def implementation_changes(before: Tree, after: Tree, changed: Collection[str]) -> list[str]:
    """The changed paths that are product code: not tests, their support, set-up or docs."""
    old, new, own = _suites(before, after, changed)
    likely = filter(paths.may_be_product, own)
    return [path for path in likely if old.product_code(path) != new.product_code(path)]


def _suites(before: Tree, after: Tree, changed: Collection[str]) -> tuple[Suite, Suite, list[str]]:
    own = sorted(path for path in changed if not paths.is_foreign(path))
    return Suite(before, own), Suite(after, own), own


def _read(
    before: Suite,
    after: Suite,
    files: Collection[str],
    tests: Callable[[Suite, str], list[DeclaredTest]],
) -> tuple[list[DeclaredTest], list[DeclaredTest], dict[str, FileLimitError]]:
    """The old tests, the new ones, and why each file that is left out cannot be compared."""
    old: list[DeclaredTest] = []
    new: list[DeclaredTest] = []
    refused = {}
    for path in files:
        try:
            old_tests, new_tests = tests(before, path), tests(after, path)
        except FileLimitError as error:
            refused[path] = error
        else:
            old += old_tests
            new += new_tests
    return old, new, refused


def _in_tests(before: Suite, after: Suite, changed: list[str]) -> Iterator[Weakening]:
    files = [*changed, *dependents(before, after, changed)]
    old, new, refused = _read(before, after, files, Suite.tests_and_doctests)
    twins = {test.identity for test in old} & {test.identity for test in new}
    for test in (each for each in (*old, *new) if each.identity not in twins):
        if test.path not in refused and before.text(test.path) and test.demands().refusal:
            refused[test.path] = FileLimitError(test.demands().refusal)
    yield from (error.finding(path) for path, error in refused.items() if before.text(path))
    old, new = ([test for test in side if test.path not in refused] for side in (old, new))
    lost = list(losses(old, new))
    if lost and (renamed := Renames(lost, Product(before, after, changed)).applied(old, new)):
        lost = list(losses(*renamed))
    # The parser skips what it cannot read, so tests may only seem to be gone.
    files = [*{loss.test.path for loss in lost}]
    broken = {p for p in files if after.has_syntax_error(p) and not before.has_syntax_error(p)}
    yield from _summarised(lost, broken)

    focused = {test.name for test in old if test.exclusive}
    for test in (each for each in new if each.exclusive and each.name not in focused):
        yield Weakening(test.path, test.title, "made exclusive by `only`: other tests do not run")


def _summarised(lost: list[Loss], broken: Collection[str]) -> Iterator[Weakening]:
    """One change that reaches many tests of a file is one finding."""
    titles: dict[tuple[str, str], set[str]] = defaultdict(set)
    for loss in lost:
        cause = " (the file now has a syntax error)" if loss.test.path in broken else ""
        for change in explain(loss):
            titles[loss.test.path, change + cause].add(loss.test.title)
    for (path, change), tests in titles.items():
        if len(tests) > TESTS_LISTED:
            names = quoted(", ".join(sorted(tests)))
            yield Weakening(path, "", f"{change}, in {len(tests)} tests: {names}")
        else:
            yield from (Weakening(path, title, change) for title in tests)
