"""A mission ordered from a shell that may not be the one that the fleet runs in."""

import dataclasses
import os
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from adapters.agents.claude.account import API_KEYS
from automata.config.settings import given_settings
from automata.preflight.mission import MissionRequest, check_mission
from automata.workspace import Opened, Workspace
from projections.state import State


def check_for_fleet(
    opened: Opened, state: State, workspace: Workspace, goal: str, flags: Mapping[str, Any]
) -> MissionRequest:
    """As `check_mission`. Unless a payer is named, whoever pays for the running fleet pays."""
    given, fleet = given_settings(workspace, flags), state.settings
    is_named = given.get("billing", "auto") != "auto"
    if is_named or not (state.self_directed and opened.is_running(state)):
        return check_mission(workspace, goal, flags, in_place=False)
    if any(map(os.environ.get, API_KEYS)):  # The fleet has made the choice that this would ask for.
        flags = {**flags, "billing": fleet.billing}
    order = check_mission(workspace, goal, flags, in_place=False)
    if order.settings.billing == fleet.billing:
        return order
    cap = given.get("budget_usd", fleet.budget_usd)
    settings = replace(order.settings, billing=fleet.billing, budget_usd=cap)
    return dataclasses.replace(order, settings=settings)
