"""Goes through the changed files that are not tests, but decide what the tests do."""

from collections.abc import Iterator, Sequence

from toolkit.integrity.config.hooks import new_overrides
from toolkit.integrity.config.snapshots import changed_expectations
from toolkit.integrity.interpreter.suite import Suite
from toolkit.integrity.paths import is_configuration, is_script, is_test_path
from toolkit.integrity.weakening import Weakening


def around_tests(before: Suite, after: Suite, changed: Sequence[str]) -> Iterator[Weakening]:
    if any(is_configuration(path) or is_script(path) or is_test_path(path) for path in changed):
        from toolkit.integrity.config import runner_files

        yield from runner_files.weaker_configuration(before, after, changed)
        yield from runner_files.moved_out(before, after, changed)
    yield from changed_expectations(before, after, changed)
    yield from new_overrides(before, after, changed)
