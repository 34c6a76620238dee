"""Tests that an unfinished `run` left weakened, which the next one must not take as given."""

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from actors.checker.verification.weakenings import is_excused
from actors.checker.verification.work import Work
from actors.runtime.git.unchecked_work import head_when_stopped, work_so_far
from events.check_results import BaselineResult
from events.values import Inherited
from projections.mission import Mission
from toolkit.git.branches import edited_tree
from toolkit.git.command import GitError
from toolkit.git.repository import Repository
from toolkit.integrity.paths import is_test_path
from toolkit.integrity.weakening import Weakening

INHERITED_MAX = 50
CONFLICTS_MAX = 127  # `git merge-file` exits with their number.


def with_inherited(
    result: BaselineResult, work: Work, earlier: Iterable[Mission], step: int
) -> BaselineResult:
    """The baseline, with a `base` that holds those tests as they were. The latest run is first."""
    git, base, found = work.repository, result.tree, list[Inherited]()
    for mission in () if result.error else earlier:
        left = work_so_far(work.site, git, mission)
        if not git.tip_of(left) or not git.entry(mission.checks.base, ""):
            continue  # `gc` has cleared its checkpoints away.
        theirs = Work(work.site, git, mission, git.tree_of(left))
        changes = [
            Inherited(mission.id, change, _owner_committed(theirs, change.path))
            for change in _still_weakened(theirs, base)
        ]
        if held := {each.weakening.path for each in changes if not each.committed}:
            base = _restored(theirs, base, held | _helpers(theirs, base))
        found += changes
    result = replace(result, inherited=tuple(found[:INHERITED_MAX]))
    if base == result.tree:
        return result
    git.keep(base, work.site.ref(work.mission.id, f"{step}-base"))
    return replace(result, base=base)


def _weakened(theirs: Work, tree: str) -> list[Weakening]:
    return theirs.weakenings(theirs.mission.checks.base, tree)


def _still_weakened(theirs: Work, now: str) -> list[Weakening]:
    """The weakenings that the mission left, and that the tree still has.

    What the owner has changed since the mission stopped is the owner's.
    """
    left = [change for change in _weakened(theirs, theirs.tested) if not is_excused(theirs, change)]
    still = set(_weakened(theirs, now)) if left else set()
    return [change for change in left if change in still and change.path]


def _helpers(theirs: Work, now: str) -> set[str]:
    """Its other edits to the tests' files, since a test may be weakened from any of them."""
    edited = filter(is_test_path, theirs.since(theirs.mission.checks.base))
    reported = {change.path for change in _weakened(theirs, theirs.tested)}
    return set(edited) - reported - theirs.since(now).keys()


def _owner_committed(theirs: Work, path: str) -> bool:
    """Whether the weakening was committed after the mission stopped, and so not by its agent."""
    git, mission = theirs.repository, theirs.mission
    if not (head := git.tip_of("HEAD")):
        return False
    then = head_when_stopped(theirs.site, git, mission) or mission.checks.base
    if git.entry(head, path) == git.entry(then, path):
        return False
    return any(change.path == path for change in _still_weakened(theirs, git.tree_of(head)))


def _restored(theirs: Work, tree: str, paths: set[str]) -> str:
    """The tree, less what that mission did to these files."""
    git, trees = theirs.repository, (tree, theirs.tested, theirs.mission.checks.base)
    blobs = {path: _undone(git, *(git.entry(each, path) for each in trees)) for path in paths}
    return edited_tree(git, tree, blobs)


def _undone(git: Repository, now: str, left: str, before: str) -> str | None:
    """A blob with the owner's later edits, where they can be kept apart from the mission's."""
    if not (now and left and before) or now == left:
        return before or None
    with suppress(GitError), tempfile.TemporaryDirectory(prefix="automata-merge-") as scratch:
        files = [Path(scratch, name) for name in ("now", "left", "before")]
        for file, blob in zip(files, (now, left, before), strict=True):
            file.write_bytes(git.pipe("cat-file", "blob", blob))
        git.run("merge-file", "--theirs", *map(str, files), tolerate=CONFLICTS_MAX)
        return git.run("hash-object", "-w", "--no-filters", str(files[0]))
    return before
