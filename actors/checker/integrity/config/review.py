"""Goes through the changed files that are not tests, but decide what the tests do."""

from collections.abc import Iterator, Sequence

from actors.checker.integrity.config.hooks import new_overrides
from actors.checker.integrity.config.runner_files import moved_out, weaker_configuration
from actors.checker.integrity.config.snapshots import changed_expectations
from actors.checker.integrity.following.suite import Suite
from events.values import Weakening


def around_tests(before: Suite, after: Suite, changed: Sequence[str]) -> Iterator[Weakening]:
    yield from weaker_configuration(before, after, changed)
    yield from moved_out(before, after, changed)
    yield from changed_expectations(before, after, changed)
    yield from new_overrides(before, after, changed)
