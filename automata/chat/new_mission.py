"""A mission that the owner asks for in chat, checked as `mission add` would check it."""

from actors.runtime.owner import conceal_order
from actors.runtime.site import Site
from automata.preflight.mission import check_mission, require_repository
from automata.workspace import Workspace
from events.owner import MissionQueued
from toolkit.errors import SetupError


def order_from_chat(site: Site, spare_test: str, goal: str, name: str) -> MissionQueued:
    """A mission from a chat message, checked and ready to queue.

    `spare_test` is the check of the `run` at hand, for a project that has no other.
    """
    workspace = Workspace.at(site.root)
    require_repository(workspace)
    try:
        order = check_mission(workspace, goal, {}, in_place=False)
    except SetupError:
        if not spare_test:
            raise
        order = check_mission(workspace, goal, {"test": spare_test}, in_place=False)
    conceal_order(site, order.settings, order.policy)
    return MissionQueued(name, order.goal, order.settings, folder=order.folder, policy=order.policy)
