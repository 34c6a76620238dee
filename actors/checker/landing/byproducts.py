"""Files in a worktree that are nobody's work, and that a project with no .gitignore would land."""

from actors.checker.preparation import rebuilt_in
from projections.mission import Mission
from toolkit.git.branches import edited_tree
from toolkit.git.ignore_rules import stray_caches
from toolkit.git.repository import Repository


def byproducts(repository: Repository, mission: Mission, tested: str, left: str) -> set[str]:
    """Caches, and what `prepare` or the first check made and only those have changed since.

    `tested` and `left` are the trees before and after the latest check.
    """
    if not mission.checks.baseline:
        return set()
    added = _added(repository, mission.delivery.onto, tested)
    made = added and added & _added(
        repository, mission.checks.baseline.onto, mission.checks.baseline.tree
    )
    if made:
        rewritten = repository.top_changes(tested, left).keys() | rebuilt_in(repository.root)
        made -= repository.top_changes(mission.checks.baseline.tree, tested).keys() - rewritten
    return made | stray_caches(repository, tested, added)


def deliverable(repository: Repository, mission: Mission, tested: str, unwanted: set[str]) -> str:
    """The tree that would land. A submodule with edits stays at the commit that it began on."""
    entries: dict[str, str | None] = dict.fromkeys(unwanted)
    for path in repository.working.dirty_submodules:
        if pinned := repository.entry(mission.delivery.onto, path):
            entries[path] = pinned
    gitlinks = repository.working.dirty_submodules
    return edited_tree(repository, tested, entries, gitlinks) if entries else tested


def _added(repository: Repository, before: str, after: str) -> set[str]:
    return {path for path, how in repository.top_changes(before, after).items() if how == "A"}
