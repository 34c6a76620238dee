"""What `gc` removes: only what belongs to missions that are over, and never the work itself."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from actors.runtime.git import worktrees
from actors.runtime.git.remote import Remote
from actors.runtime.git.trees import open_root
from actors.runtime.site import Site
from automata.export.writing import blobs_named_in
from automata.workspace import Opened
from events.log.codec import decode
from projections.cost import DAY
from projections.mission import Mission
from projections.state import State
from toolkit.git.repository import Repository

UNDER_WAY_SECONDS = 3600  # A file is stored before the event that names it.


@dataclass
class Collected:
    worktrees: list[str] = field(default_factory=list)
    checkpoints: int = 0
    files: int = 0
    bytes: int = 0  # Of the files.
    kept: list[str] = field(default_factory=list)  # Worktrees that only the owner may remove.


def collect_garbage(opened: Opened, days: float, *, dry_run: bool) -> Collected:
    site, began = opened.site, time.time()
    state, main, cutoff = site.view().sync(), open_root(site), began - days * DAY
    ended = (m for m in state.missions.read_all() if m.final and m.id not in state.pulls.followed)
    over = {m.id: m for m in ended if _ended_by(m, cutoff)}
    collected = Collected()
    collected.worktrees, collected.kept = _sweep_worktrees(site, main, over, dry_run=dry_run)

    others_may_store = opened.fleet_is_up() or site.remote
    settled = began - UNDER_WAY_SECONDS if others_may_store else began
    for path, size in _spent_files(site, state, over, cutoff, settled):
        collected.files += 1
        collected.bytes += size
        if not dry_run:
            path.unlink(missing_ok=True)

    adrift = _adrift(main, over)
    refs = spent_refs(main.refs(site.refs), over, state.last_in_place, adrift)
    collected.checkpoints = len(refs)
    if not dry_run:
        main.set_refs(dict.fromkeys(site.refs + name for name in refs))
        if site.remote and site.is_home(state):
            remote = Remote(site, main)
            remote.delete(spent_refs(remote.refs(), over, state.last_in_place, adrift))
    return collected


def _sweep_worktrees(
    site: Site, main: Repository, over: Mapping[str, Mission], *, dry_run: bool
) -> tuple[list[str], list[str]]:
    """Remove the worktrees of landed missions. Returns those that go, and those that stay."""
    goes = worktrees.is_spent if dry_run else worktrees.remove
    gone, kept = [], []
    for folder in sorted(filter(Path.is_dir, (site.state_dir / "worktrees").glob("*"))):
        mission = over.get(folder.name.partition("-old-")[0])  # As one that was set aside is named.
        if not mission:
            continue
        if mission.delivery.landed and folder == site.tree(mission) and goes(site, main, mission):
            gone.append(str(folder))
        else:
            kept.append(str(folder))
    return gone, kept


def _ended_by(mission: Mission, cutoff: float) -> bool:
    return bool(mission.ended and mission.ended.time <= cutoff)


def spent_refs(
    refs: Mapping[str, str], over: Mapping[str, Mission], last_in_place: str, adrift: set[str]
) -> list[str]:
    """The checkpoint refs that can be deleted.

    Of passed missions only: a cancelled one's checkpoints are work that never landed.
    """
    spent, begun = [], set()
    for name in sorted(refs, key=lambda name: (len(name), name)):  # Step 9 before step 10.
        owner, _, step = name.partition("/")
        mission = over.get(owner)
        if not mission or mission.outcome != "passed" or owner == last_in_place:
            continue
        if mission.may_be_revised:
            continue  # A revision is measured against them.
        if not step[:1].isdigit():
            continue  # What a rollback took out of the tree, or an export found in it.
        if refs[name] == mission.checks.origin and mission.delivery.delivered:
            continue  # `mission diff` measures from it, and no branch holds it after a merge.
        # Without a commit on a branch, the first and the last checkpoint are the work's record.
        on_a_branch = mission.delivery.landed and mission.delivery.landed.commit not in adrift
        if on_a_branch or (
            owner in begun and refs[name] not in (mission.checks.checkpoint, mission.delivery.onto)
        ):
            spent.append(name)
        begun.add(owner)
    return spent


def _adrift(main: Repository, over: Mapping[str, Mission]) -> set[str]:
    """The landed commits that are on no branch here, say because it was deleted."""
    landed = {
        mission.delivery.landed.commit for mission in over.values() if mission.delivery.landed
    }
    held = main.run("rev-list", "--branches", "--tags", "--remotes").split() if landed else []
    return landed.difference(held)


def _spent_files(
    site: Site, state: State, over: Mapping[str, Mission], cutoff: float, settled: float
) -> Iterator[tuple[Path, int]]:
    """The blobs that can be deleted.

    Each with its size. One that no event names is judged by its own age, against `cutoff`.
    """
    stored = {path.name: path for path in site.blob("").glob("*")}
    revisable = (mission.checks for mission in over.values() if mission.may_be_revised)
    named, needed = set(), set(blobs_named_in(msgspec.json.encode(list(revisable))))
    for seq, line in site.log.numbered_lines(state.seq):
        if names := stored.keys() & blobs_named_in(line):
            named |= names
            if getattr(decode(line, seq), "mission", "") not in over:
                needed |= names
    for name in stored.keys() - needed:
        try:
            about = stored[name].stat()
        except FileNotFoundError:  # It was being written, and has its real name now.
            continue
        if about.st_mtime <= (settled if name in named else min(cutoff, settled)):
            yield stored[name], about.st_size
