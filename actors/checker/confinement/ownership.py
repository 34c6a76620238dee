"""Telling the owner's own code from what an agent wrote and the owner has not merged."""

from collections.abc import Iterable
from contextlib import suppress

from projections.mission import Mission
from toolkit.git.command import GitError
from toolkit.git.repository import Repository

TRAILER = "^Automata-\\(Mission\\|Change\\): "


def owners_commit(main: Repository, start: str, mission: Mission) -> str:
    """`start`, or its newest ancestor with no landed work that the owner's branches lack."""
    land_branch = mission.settings.land_branch
    checked_out = main.run("branch", "--show-current")
    ours = ["automata/*", *([land_branch] if land_branch not in ("", checked_out) else [])]
    accepted = [*(f"--exclude={name}" for name in ours), "--branches"]
    accepted += [*(f"--exclude=*/{name}" for name in ours), "--remotes"]
    if not main.run("rev-list", "-1", f"--grep={TRAILER}", start, "--not", *accepted):
        return start
    listed = main.run("rev-list", "--boundary", start, "--not", *accepted).split()
    shared = [line[1:] for line in listed if line.startswith("-")]
    return main.run("merge-base", "--independent", *shared).partition("\n")[0] if shared else ""


def agents_paths(
    main: Repository, tree: Repository, mission: Mission, missions: Iterable[Mission]
) -> set[str]:
    """The files of a checkout that hold unmerged work: this mission's, or an earlier one's."""
    now, head = tree.snapshot(), tree.tip_of("HEAD")
    start = (
        mission.delivery.onto or head
    )  # A baseline's worktree is at the commit that it starts from.
    found = _changed_by(mission, tree, now) if mission.turns.checkpoints else set()
    if start and (owners := owners_commit(main, start, mission)) != start:
        found |= set(main.top_changes(owners, start) if owners else main.files(start))
    if tree.root == main.root:
        uncommitted = set(main.top_changes(head, now) if head else main.files(now))
        for earlier in _in_place(missions):
            touched = _changed_by(earlier, tree, now)
            found |= touched if has_committed(main, [earlier]) else touched & uncommitted
    return found


def has_committed(main: Repository, missions: Iterable[Mission]) -> bool:
    """Whether the owner's HEAD last moved while an agent was working in their checkout."""
    reflog = main.git_dir / "logs/HEAD"
    moved = reflog.stat().st_mtime if reflog.exists() else 0
    return any(
        each.queued.time < moved < (each.ended.time if each.ended else float("inf"))
        for each in _in_place(missions)
    )


def _in_place(missions: Iterable[Mission]) -> list[Mission]:
    return [each for each in missions if each.kind == "run" and each.turns.checkpoints]


def _changed_by(mission: Mission, tree: Repository, now: str) -> set[str]:
    """Up to its last check. Where work may have followed that, up to `now`."""
    settled = mission.ended and not mission.turns.turn_since_check
    with suppress(GitError):
        return set(
            tree.top_changes(mission.checks.origin, mission.checks.checkpoint if settled else now)
        )
    return set(tree.files(now))  # Its checkpoints have been swept away.
