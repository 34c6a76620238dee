"""What stands between a mission and its next model request.

The supervisor asks before a turn and the runner before each request, so they cannot disagree.
"""

from msgspec import Struct

from events.missions import Outcome, WaitKind
from events.turns import Spent
from projections.mission import Mission
from projections.state import State

# While one of these is open, nobody spends.
HOLDS_EVERYONE = ("account", "overage", "failures")


class Stop(Struct, frozen=True):
    outcome: Outcome
    reason: str


class Wait(Struct, frozen=True):
    kind: WaitKind
    reason: str
    until: float | None = None


def barrier(state: State, mission: Mission, now: float) -> Stop | Wait | None:
    settings = mission.settings
    if settings.budget_usd is not None and mission.cost_usd >= settings.budget_usd:
        spent = f"${mission.cost_usd:.2f} is spent, and the cap is ${settings.budget_usd:.2f}"
        return Stop("over_budget", spent)
    if mission.deadline is not None and now >= mission.deadline:
        return Stop("exhausted", "the deadline has passed")
    wait = _wait(state, mission, now)
    if wait and wait.kind in ("limit", "reserve") and settings.on_limit == "stop":
        return Stop("blocked", wait.reason)
    if wait and wait.kind == "owner" and mission.queued.in_place:
        return Stop("blocked", wait.reason)
    return wait


def _wait(state: State, mission: Mission, now: float) -> Wait | None:
    for request in state.requests.values():
        if request.kind in HOLDS_EVERYONE:
            return Wait("owner", request.text)
    if state.paused:
        return Wait("paused", state.paused.reason or "paused until `automata resume`")
    cap = state.settings.daily_budget_usd
    if cap is not None and state.cost.today_usd(now) >= cap:
        return Wait("daily_cap", f"today's cap of ${cap:.2f} is spent", state.cost.midnight(now))
    limit = state.cost.limit
    if limit and state.missions[limit.mission].settings.billing != mission.settings.billing:
        limit = None
    for started in (limit, mission.wait):
        if started and started.kind in ("limit", "overload") and now < (started.until or 0):
            return Wait(started.kind, started.reason, started.until)
    return _subscription_wait(state, mission, now)


def _subscription_wait(state: State, mission: Mission, now: float) -> Wait | None:
    settings, cost = mission.settings, state.cost
    if cost.overage and (settings.allow_overage or cost.overage_allowed):
        return None
    if cost.overage and mission.turn_live:
        return Wait("owner", "the subscription has gone into paid overage")
    if settings.billing != "subscription" or not settings.reserve_percent:
        return None
    for name, window in sorted(cost.windows.items(), key=lambda item: -item[1].resets_at):
        if now < window.resets_at and window.utilization * 100 >= 100 - settings.reserve_percent:
            reason = (
                f"the {name.replace('_', '-')} window is {window.utilization:.0%} used, "
                f"and the last {settings.reserve_percent:g}% is kept for you"
            )
            return Wait("reserve", reason, window.resets_at)
    return None


def unmetered(mission: Mission) -> list[Spent]:
    """A killed turn's last request is billed though never reported: take it to be like the last."""
    if not mission.turn or not mission.turn_live:
        return []
    usd = 0.0 if mission.metered else mission.last_request_usd
    return [Spent(mission.id, usd, mission.turn.role, estimate=True)]
