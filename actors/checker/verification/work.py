"""A mission's tree as one check found it, and how it differs from earlier ones."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import msgspec

from actors.runtime.site import Site
from events.check_results import BaselineResult, TreeResult
from events.values import TestName
from projections.mission import Mission
from toolkit.git.repository import Repository
from toolkit.integrity.compare import added_tests, find_weakenings
from toolkit.integrity.weakening import Weakening
from toolkit.testrunners.results import Results

NAMES_MAX, NAME_CHARS_MAX = 50, 300
PATHS_MAX = 500


class NoFiles:
    """An empty tree, against which every test is new."""

    def paths(self) -> Sequence[str]:
        return ()

    def read(self, path: str) -> bytes | None:
        return None


class Work:
    """The tested tree, with cached comparisons to the mission's earlier trees."""

    def __init__(self, site: Site, repository: Repository, mission: Mission, tested: str) -> None:
        self.site, self.repository, self.mission, self.tested = site, repository, mission, tested
        self.folder = repository.root / mission.queued.folder
        self.changes, self.tree = cache(repository.changes), cache(repository.tree)
        self.weakenings = cache(self._find_weakenings)
        self._results = cache(self._read_results)

    @property
    def baseline(self) -> BaselineResult:
        assert self.mission.checks.baseline
        return self.mission.checks.baseline

    def since(self, tree: str) -> dict[str, str]:
        return self.changes(tree, self.tested)

    def since_each(self, *trees: str) -> list[dict[str, str]]:
        """The changes since each of the trees.

        Side by side. In a first round the trees are the same, and are compared once.
        """
        with ThreadPoolExecutor() as pool:
            found = {tree: pool.submit(self.since, tree) for tree in set(trees)}
        return [found[tree].result() for tree in trees]

    @property
    def previous(self) -> TreeResult:
        assert self.mission.checks.last
        return self.mission.checks.last

    def is_touched(self) -> bool:
        """Whether anything but the check itself has changed a file since the plan."""
        return self.mission.checks.touched or bool(self.since(self.previous.tree))

    def from_root(self, path: str) -> str:
        folder = self.mission.queued.folder
        return path if folder == "." else f"{folder}/{path}"

    def added_tests(self) -> list[TestName]:
        origin = self.mission.checks.origin
        found = added_tests(self.tree(origin), self.tree(self.tested), self.since(origin))
        return [TestName(test.path, test.name) for test in found]

    def tests_in(self, tree: str, paths: Iterable[str]) -> list[TestName]:
        found = added_tests(NoFiles(), self.tree(tree), list(paths))
        return [TestName(test.path, test.name) for test in found]

    def earlier_results(self) -> list[Results]:
        """The test results from before the work: the baseline's and the plan's."""
        return [self.results_of(self.baseline), self.results_of(self.mission.checks.plan)]

    def results_of(self, check: TreeResult | None) -> Results:
        return self._results(check.results) if check and check.results else Results()

    def _find_weakenings(self, before: str, after: str) -> list[Weakening]:
        return find_weakenings(self.tree(before), self.tree(after), self.changes(before, after))

    def _read_results(self, blob: str) -> Results:
        return msgspec.json.decode(self.site.blob(blob).read_bytes(), type=Results)


def truncate_names(names: Iterable[str]) -> tuple[str, ...]:
    """The first names in order, as many as an event should carry."""
    return tuple(name[:NAME_CHARS_MAX] for name in sorted(names)[:NAMES_MAX])
