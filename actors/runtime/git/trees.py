"""Opening the tree that a mission works in."""

from pathlib import Path

from actors.runtime.site import Site
from projections.mission import Mission
from toolkit.git.repository import Repository

ONTO = "-onto"  # Ends the name of a ref to the commit that a worktree is based on.


class Trees:
    """Keeps one open repository per mission. A mission has one job at a time, so one user."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._open: dict[str, Repository] = {}

    def of(self, mission: Mission) -> Repository:
        if mission.id not in self._open:
            self._open[mission.id] = open_tree(self._site, mission)
        return self._open[mission.id]

    def close_all_but(self, missions: set[str]) -> None:
        for name in set(self._open) - missions:
            self.close(name)

    def close(self, mission: str) -> None:
        if repository := self._open.pop(mission, None):
            repository.close()


def open_root(site: Site) -> Repository:
    return Repository.open(site.root, site.state_dir / "checkpoints.git")


def open_tree(site: Site, mission: Mission) -> Repository:
    main = open_root(site)
    if mission.kind != "worktree":
        return main
    return main.worktree(site.tree(mission))


def later_ref(site: Site, mission: Mission) -> str:
    """Where the edits from after the latest checkpoint are kept, for a worktree made anew."""
    return site.ref(mission.id, f"after-{mission.checks.checkpoint[:12]}")


def keep_later_edits(site: Site, tree: Repository, mission: Mission) -> None:
    ref, now = later_ref(site, mission), tree.snapshot()
    if now != tree.tree_of(tree.tip_of(ref) or mission.checks.checkpoint):
        tree.keep(now, ref)


def ready_note(site: Site, mission: Mission) -> Path:
    """Written once a worktree is whole. It holds the commit that the worktree is based on."""
    return site.tree(mission).with_suffix(".onto")


def is_arriving(mission: Mission) -> bool:
    """Whether the host that holds the lease has yet to check it."""
    finished = mission.checks.finished
    return not finished or finished.actor != f"checker@{mission.lease.host}"


def is_here(site: Site, mission: Mission) -> bool:
    """Whether this host has the mission's tree, ready for use.

    False too for a worktree that is stale, because the mission has been elsewhere since.
    """
    if mission.kind != "worktree":
        return True
    whole = site.tree(mission).is_dir() and ready_note(site, mission).exists()
    return whole and mission.lease.host == site.host and not is_arriving(mission)
