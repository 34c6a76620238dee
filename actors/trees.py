"""Opening the tree that a mission works in."""

from actors.git import Repository
from actors.site import Site
from projections.mission import Mission


class Trees:
    """Keeps one open repository per mission. A mission has one step at a time, so one user."""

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
    if mission.queued.in_place or mission.queued.chore:
        return main
    return main.worktree(site.tree(mission))
