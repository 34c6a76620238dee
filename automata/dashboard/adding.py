"""Queueing a mission from the page, whose shell may not be the one that the fleet runs in."""

import os
from collections.abc import Mapping

from msgspec.structs import replace

from actors.runtime.owner import Owner
from adapters.agents.claude.account import API_KEYS
from automata.config.settings import given_settings
from automata.operations.steer import if_idle
from automata.preflight.mission import check_mission, require_repository
from automata.workspace import Opened
from events.settings import Settings
from projections.state import State


def add_mission(
    opened: Opened, owner: Owner, goal: str, criteria: tuple[str, ...], flags: Mapping[str, str]
) -> tuple[str, tuple[str, ...]]:
    """Returns what to tell the owner, and further notes. Whoever pays for the fleet pays for it."""
    require_repository(opened.workspace)
    state, given = owner.view.sync(), given_settings(opened.workspace, flags)
    fleet = state.settings if state.standing and opened.is_running(state) else None
    follows_fleet = fleet is not None and given.get("billing", "auto") == "auto"
    if fleet and follows_fleet and any(map(os.environ.get, API_KEYS)):
        flags = {**flags, "billing": fleet.billing}  # The fleet has made that choice already.
    order = check_mission(opened.workspace, goal, flags, in_place=False)
    settings = order.settings
    if fleet and follows_fleet and settings.billing != fleet.billing:
        cap = given.get("budget_usd", fleet.budget_usd)
        settings = replace(settings, billing=fleet.billing, budget_usd=cap)
    name = owner.queue(
        order.goal, settings, folder=order.folder, policy=order.policy, criteria=criteria
    )
    own = f"a cap of ${settings.budget_usd:.2f}" if settings.budget_usd else "no cap of its own"
    terms = _terms(state, settings) if fleet else if_idle(opened, owner)
    return f"{name} is queued, with {own}.{terms}", order.notes[1:]


def _terms(state: State, settings: Settings) -> str:
    payer = "subscription" if settings.billing == "subscription" else "API account"
    day = state.settings.daily_budget_usd
    return f" The fleet's {payer} pays" + ("." if day is None else f", up to ${day:.2f} a day.")
