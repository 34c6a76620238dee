"""Whether tests came with missions that landed, or with a person's commit."""

from collections.abc import Iterable
from functools import cache

from actors.checker.verification.change_facts import Subject
from actors.checker.verification.work import Work
from events.values import TestName
from toolkit.integrity.compare import added_tests

TRAILER = "\nAutomata-Mission: "


def written_by_fleet(work: Work, subjects: Iterable[Subject]) -> bool:
    """Whether each is the mission's own, or was added after the last person's edit to its file."""
    onto = work.mission.delivery.onto
    if not onto:
        return False

    @cache
    def added_since_a_person(path: str) -> set[TestName] | None:
        """None if no person has committed to the file, under this name or an earlier one."""
        history = ("log", "--follow", "--name-only", "-z", "--format=%x01%H%x02%B%x02", onto)
        for entry in work.repository.run(*history, "--", path).split("\x01")[1:]:
            commit, message, name = entry.split("\x02", 2)
            if TRAILER not in message:
                before, after = (work.tree(work.repository.tree_of(c)) for c in (commit, onto))
                added = added_tests(before, after, {path, name.strip("\0\n") or path})
                return {TestName(test.path, test.name) for test in added}
        return None

    def is_fleets(subject: Subject) -> bool:
        if subject.own or (added := added_since_a_person(subject.path)) is None:
            return True
        return bool(subject.tests) and added.issuperset(subject.tests)

    return all(map(is_fleets, subjects))
