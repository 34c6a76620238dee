"""Learning from the owner's own commit, when a mission starts from a tree with agents' work."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from actors.checker.confinement.ownership import has_committed, owners_commit
from actors.checker.preparation import PrepareError
from actors.checker.verification.clean_checkout import CleanCheckouts
from actors.runtime.git.trees import open_root
from actors.runtime.site import Site
from events.log.format1 import commands_of
from events.settings import Settings
from projections.mission import Mission
from toolkit.sandbox import learned


def try_owners_commit(
    site: Site,
    mission: Mission,
    missions: Sequence[Mission],
    checkouts: Callable[[Mission], CleanCheckouts],
    timeout: float,
) -> None:
    """Prepares and checks it in a checkout of its own, once for each commit and command."""
    main = open_root(site)
    if mission.kind == "run" and has_committed(main, missions):
        return
    checkout = main if mission.kind == "run" else main.worktree(site.tree(mission))
    start = mission.delivery.onto or checkout.tip_of("HEAD")
    if not (commit := start and owners_commit(main, start, mission)):
        return
    command, _ = commands_of(site.whole(mission.settings.test), mission.added_check)
    key = hashlib.sha256(repr((commit, command)).encode()).hexdigest()[:16]
    starts = (commit, main.tree_of(commit))
    earlier = (each for each in missions if each.id != mission.id and each.checks.origin in starts)
    was_baseline = any(_same_check(each.settings, mission.settings) for each in earlier)
    if key in learned.load(site.state_dir).cleared or (
        was_baseline and not mission.turns.checkpoints
    ):
        return
    queued = replace(mission.queued, in_place=False)  # So it is made and prepared as a worktree.
    unbegun = replace(mission.copy(), queued=queued)
    unbegun.delivery.onto, unbegun.turns.checkpoints, unbegun.checks.baseline = commit, {}, None
    clean = checkouts(unbegun)
    with suppress(PrepareError), clean.of(main.tree_of(commit)) as owners:
        clean.run(owners, command, "", timeout)
    learned.remember(site.state_dir, "check", (), key)


def _same_check(one: Settings, other: Settings) -> bool:
    return (one.test, one.sandbox) == (other.test, other.sandbox)
