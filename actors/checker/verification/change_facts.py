"""What the runs show about one changed test. Pure: the old tests have been run, or will not be."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from actors.checker.verification.verdict import is_among
from events.causes.rulings import ChangeFact
from events.values import TestName
from toolkit.testrunners.ids import same_file
from toolkit.testrunners.results import Results


@dataclass(frozen=True)
class Outcome:
    """How one run of the suite went."""

    results: Results
    succeeded: bool

    def failures(self, tests: Sequence[TestName]) -> list[str]:
        return [name for name in self.results.failed_names if is_among(name, tests)]

    def passes(self, tests: Sequence[TestName]) -> list[str]:
        return [name for name in self.results.passed_names if is_among(name, tests)]

    def did_not_load(self, path: str) -> bool:
        return any(same_file(name, path) for name in self.results.broken_names)

    def may_hide_failures(self) -> bool:
        return not self.succeeded and not self.results.failures_complete


@dataclass(frozen=True)
class Subject:
    """The tests that a change is about."""

    path: str
    tests: Sequence[TestName]  # As they were. None for a helper, a fixture or a snapshot.
    remaining: Sequence[TestName]  # Those of them that the source still declares.
    own: bool
    bypassed: Sequence[TestName] = ()  # Those of them, by their new names, with a new skip mark.


@dataclass(frozen=True)
class Runs:
    """The suite before the work, the suite now, and the old tests on the new code."""

    start: Outcome
    now: Outcome
    old: Outcome | None
    tolerated: Collection[str] = ()

    def was_red(self, subject: Subject) -> bool:
        """Whether the runner said so. This needs no run of the old tests."""
        named = self.start.failures(subject.tests) or self.start.did_not_load(subject.path)
        return bool(named) and not subject.own

    def fact(self, subject: Subject) -> ChangeFact:
        if self.was_red(subject):
            return "red_at_start"
        if not self.old:
            return "own" if subject.own else "old_unknown"
        found = self._old_result(self.old, subject)
        if (found != "old_passes" or subject.own) and self._is_skipped(self.old, subject):
            return "skipped_failing"
        if subject.own:
            return "own"
        if found != "old_passes" and self._may_have_been_red(self.old, subject):
            return "red_at_start"
        return found

    def _failures(self, old: Outcome, subject: Subject) -> list[str]:
        if subject.tests:
            return old.failures(subject.tests)
        return [name for name in old.results.failed_names if name not in self.tolerated]

    def _old_result(self, old: Outcome, subject: Subject) -> ChangeFact:
        if self._failures(old, subject) or old.did_not_load(subject.path):
            return "old_fails"
        if old.passes(subject.tests):
            return "old_passes"
        if old.may_hide_failures():  # With no names, the run as a whole is all there is to go by.
            return "old_fails" if old.results.broke or not old.results.runner else "old_unknown"
        if not subject.tests or not old.results.names_complete:
            return "old_passes"
        # It was not run, or it runs under a name that its source does not show.
        return "old_passes" if old.succeeded else "old_unknown"

    def _is_skipped(self, old: Outcome, subject: Subject) -> bool:
        now = self.now.results
        if set(self._failures(old, subject)) & set(now.skipped_names):
            return True
        unseen = [test for test in subject.remaining if not self.now.passes([test])]
        if old.failures(unseen) and (now.names_complete or now.skipped > old.results.skipped):
            return True
        # One row of a table, whose other rows pass. pytest does not name what it skips.
        rows = set(old.failures(subject.remaining)).difference(now.passed_names)
        if rows and now.skipped > max(old.results.skipped, self.start.results.skipped):
            return True
        may_be_skipped = not now.runner or now.names_complete or now.skipped > 0
        return may_be_skipped and any(not self.now.passes([test]) for test in subject.bypassed)

    def _may_have_been_red(self, old: Outcome, subject: Subject) -> bool:
        if set(self._failures(old, subject)) & set(self.start.results.failed_names):
            return True
        return self.start.may_hide_failures() and not self.start.passes(subject.tests)
