"""Queueing a mission from the page, and saying on what terms."""

from collections.abc import Mapping

from actors.runtime.owner import Owner
from automata.operations.steer import if_idle
from automata.preflight.beside_fleet import check_for_fleet
from automata.preflight.mission import require_repository
from automata.workspace import Opened
from events.settings import Settings
from projections.state import State


def add_mission(
    opened: Opened, owner: Owner, goal: str, criteria: tuple[str, ...], flags: Mapping[str, str]
) -> tuple[str, tuple[str, ...]]:
    """Returns what to tell the owner, and further notes."""
    require_repository(opened.workspace)
    state = owner.view.sync()
    order = check_for_fleet(opened, state, opened.workspace, goal, flags)
    settings, is_served = order.settings, state.standing and opened.is_running(state)
    name = owner.queue(
        order.goal, settings, folder=order.folder, policy=order.policy, criteria=criteria
    )
    own = f"a cap of ${settings.budget_usd:.2f}" if settings.budget_usd else "no cap of its own"
    terms = _terms(state, settings) if is_served else if_idle(opened, owner)
    return f"{name} is queued, with {own}.{terms}", order.notes[1:]


def _terms(state: State, settings: Settings) -> str:
    payer = "subscription" if settings.billing == "subscription" else "API account"
    day = state.settings.daily_budget_usd
    return f" The fleet's {payer} pays" + ("." if day is None else f", up to ${day:.2f} a day.")
