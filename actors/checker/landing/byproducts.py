"""Files in a worktree that are nobody's work, and that a project with no .gitignore would land."""

import fnmatch
import re

from actors.checker.landing.branches import edited_tree
from actors.git.repository import Repository
from actors.git.working_tree import NEVER_WORK
from projections.mission import Mission


def byproducts(repository: Repository, mission: Mission, tested: str, left: str) -> set[str]:
    """Caches, and what `prepare` or the first check made and only a check has changed since.

    `tested` and `left` are the trees before and after the latest check.
    """
    if not mission.baseline:
        return set()
    added = _added(repository, mission.onto, tested)
    made = added and added & _added(repository, mission.baseline.onto, mission.baseline.tree)
    if made:
        rewritten = repository.top_changes(tested, left).keys()
        made -= repository.top_changes(mission.baseline.tree, tested).keys() - rewritten
    cache = _cache_pattern()
    return made | {path for path in added if cache.match(f"/{path}")}


def without_byproducts(repository: Repository, mission: Mission, tested: str) -> str:
    left = mission.check.tree if mission.check else tested
    unwanted = byproducts(repository, mission, tested, left)
    return edited_tree(repository, tested, dict.fromkeys(unwanted)) if unwanted else tested


def _added(repository: Repository, before: str, after: str) -> set[str]:
    return {path for path, how in repository.top_changes(before, after).items() if how == "A"}


def _cache_pattern() -> re.Pattern[str]:
    """A snapshot leaves these out by itself, but not once the agent has staged them."""
    globs = []
    for rule in NEVER_WORK.split():
        if not rule.startswith(".env"):  # No cache, so one that is staged is meant.
            anywhere = rule if rule.startswith("/") else f"*/{rule.removeprefix('**/')}"
            globs.append(f"{anywhere}*" if rule.endswith("/") else anywhere)
    return re.compile("|".join(map(fnmatch.translate, globs)))
