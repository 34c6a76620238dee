"""Learning from the owner's own commit, when a mission starts from a tree with agents' work."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace as changed

from msgspec.structs import replace

from actors.checker.checkouts.clean import CleanCheckouts
from actors.checker.checkouts.setup import PrepareError
from actors.checker.confinement.ownership import has_committed, owners_commit
from actors.git.trees import open_root
from actors.sandbox import learned
from projections.mission import Mission
from projections.proposals import parts_of


def try_owners_commit(clean: CleanCheckouts, missions: Iterable[Mission], timeout: float) -> None:
    """Prepares and checks it in a checkout of its own, once for each commit and command."""
    site, mission = clean.site, clean.mission
    main = open_root(site)
    if mission.queued.in_place and has_committed(main, missions):
        return
    checkout = main if mission.queued.in_place else main.worktree(site.tree(mission))
    start = checkout.tip_of("HEAD")
    if not (commit := start and owners_commit(main, start, mission)):
        return
    command = parts_of(site.whole(mission.settings.test))[0]
    key = hashlib.sha256(repr((commit, command)).encode()).hexdigest()[:16]
    if key in learned.load(site.state_dir).cleared:
        return
    clean = changed(clean, mission=replace(mission, onto=commit))
    with suppress(PrepareError), clean.of(main.tree_of(commit)) as owners:
        clean.run(owners, command, timeout)
    learned.remember(site.state_dir, "check", (), key)
