"""What follows when a session turns out to be billed by the token."""

from msgspec.structs import replace

from events.settings import Settings
from events.turns import TurnStarted
from projections.cost import add_usd
from projections.mission import Mission


def billed_turn(mission: Mission, started: TurnStarted, payer: str) -> TurnStarted:
    """Work ordered on a subscription gets the default cap from here on, unless it has a cap."""
    if mission.settings.billing != "subscription":
        return replace(started, billed_to=payer)
    since = mission.spending.billed_from_usd  # A resumed mission does not get the cap afresh.
    included = mission.spending.cost_usd if since is None else since
    cap = mission.settings.budget_usd or add_usd(included, Settings().budget_usd or 0)
    return replace(started, billed_to=payer, cap_usd=cap)
