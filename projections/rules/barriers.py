"""What stands between a mission and its next model request.

The supervisor asks before a turn and the runner before each request, so they cannot disagree.
"""

from msgspec import Struct
from msgspec.structs import replace

from events.causes.caps import BudgetSpent, Cap, DeadlinePassed, TokensSpent
from events.causes.waits import DailyCapSpent, Delay, InOverage, PausedByOwner, ReserveReached
from events.missions import Outcome, WaitKind
from events.owner import RequestOpened
from events.settings import Settings
from events.turns import Spent
from projections.mission import Mission
from projections.rules.roles import (
    AGENTS,
    Price,
    agents_of,
    price_of,
    role_config,
    roles_of,
    unenforceable,
)
from projections.rules.splits import tokens_against_cap, usd_against_cap
from projections.state import State

# While one of these is open, nobody spends.
HOLDS_EVERYONE = ("account", "overage", "failures")
# What a request is taken to be when none has been reported yet: an agent's own prompt and tools,
# and a short reply. The price is for Claude Code, which has reported none by then either.
FIRST_INPUT_TOKENS, FIRST_OUTPUT_TOKENS = 20_000, 2_000
FIRST_PRICE = Price(5, 0.5, 25)


class Stop(Struct, frozen=True):
    """The mission ends rather than make the request."""

    outcome: Outcome
    reason: Cap | Delay


class Wait(Struct, frozen=True):
    """The request is put off: until a time, or with none until the owner acts."""

    kind: WaitKind
    reason: Delay
    until: float | None = None


def barrier(state: State, mission: Mission, now: float) -> Stop | Wait | None:
    settings = mission.settings
    usd, tokens = usd_against_cap(state, mission), tokens_against_cap(state, mission)
    if settings.budget_usd is not None and usd >= settings.budget_usd:
        return Stop("over_budget", BudgetSpent(usd, settings.budget_usd))
    if settings.budget_tokens is not None and tokens >= settings.budget_tokens:
        return Stop("over_budget", TokensSpent(tokens, settings.budget_tokens))
    # Ordering refuses such a mission, but it cannot know the fleet's cap or one that is set later.
    in_force = replace(settings, daily_budget_usd=state.settings.daily_budget_usd)
    if why := unenforceable(in_force, roles_of(mission)):
        return Stop("failed", why)
    if mission.deadline is not None and now >= mission.deadline:
        return Stop("exhausted", DeadlinePassed())
    wait = _wait(state, mission, now)
    if wait and wait.kind in ("limit", "reserve") and settings.on_limit == "stop":
        return Stop("blocked", wait.reason)
    if wait and wait.kind == "owner" and mission.kind == "run":
        return Stop("blocked", wait.reason)
    return wait


def holding_everyone(state: State) -> list[RequestOpened]:
    return [request for request in state.requests.values() if request.kind in HOLDS_EVERYONE]


def _wait(state: State, mission: Mission, now: float) -> Wait | None:
    if holding := holding_everyone(state):
        return Wait("owner", holding[0].text)
    if state.paused:
        return Wait("paused", state.paused.reason or PausedByOwner())
    cap, spent = _daily_cap(state, mission, now)
    if cap is not None and spent >= cap:
        return Wait("daily_cap", DailyCapSpent(cap), state.cost.midnight(now))
    limit = state.cost.limit
    if limit and not _share_an_account(state.missions[limit.mission], mission):
        limit = None
    for started in (limit, mission.wait):
        if started and started.kind in ("limit", "overload") and now < (started.until or 0):
            return Wait(started.kind, started.reason, started.until)
    return _subscription_wait(state, mission, now)


def _daily_cap(state: State, mission: Mission, now: float) -> tuple[float | None, float]:
    """The day's cap.

    And what counts against it. A subscription lifts it only for the work that it pays for.
    """
    fleet = state.settings
    lifted = fleet.daily_budget_usd is None and fleet.billing == "subscription"
    billed = lifted and mission.settings.billing == "api" and "claude" in agents_of(mission)
    if billed and mission.kind != "run":
        return Settings().daily_budget_usd, state.cost.billed_today_usd(now)
    return fleet.daily_budget_usd, state.cost.today_usd(now)


def _share_an_account(one: Mission, other: Mission) -> bool:
    shared = agents_of(one) & agents_of(other)
    if one.settings.billing != other.settings.billing:
        shared.discard("claude")  # Its API key and its subscription have limits of their own.
    return bool(shared)


def _subscription_wait(state: State, mission: Mission, now: float) -> Wait | None:
    settings, cost = mission.settings, state.cost
    if cost.overage and (settings.allow_overage or cost.overage_allowed):
        return None
    if cost.overage and mission.effect.turn_live:
        return Wait("owner", InOverage())
    if not settings.reserve_percent:
        return None
    windows = cost.windows if settings.billing == "subscription" else {}
    if "codex" in agents_of(mission):  # It reports windows only on a subscription.
        windows = windows | cost.codex_windows
    for name, window in sorted(windows.items(), key=lambda item: -item[1].resets_at):
        if now < window.resets_at and window.utilization * 100 >= 100 - settings.reserve_percent:
            reason = ReserveReached(
                name.replace("_", "-"), window.utilization, settings.reserve_percent
            )
            return Wait("reserve", reason, window.resets_at)
    return None


def unmetered(mission: Mission) -> list[Spent]:
    """A request that is cut off is billed though never reported: take it to be like the last."""
    if not mission.turn or not mission.effect.turn_live:
        return []
    role, settings = mission.turn.role, mission.settings
    who = role_config(settings, role)
    reports = AGENTS[who.agent].reports
    usd, tokens = 0.0, 0
    if reports != "nothing" and not (mission.spending.metered and mission.spending.running_calls):
        tokens = mission.spending.last_request_tokens or FIRST_INPUT_TOKENS + FIRST_OUTPUT_TOKENS
        if price := FIRST_PRICE if reports == "dollars" else price_of(settings, who.model):
            first = (FIRST_INPUT_TOKENS * price.input + FIRST_OUTPUT_TOKENS * price.output) / 1e6
            usd = mission.spending.last_request_usd or first
    included = settings.billing == "subscription"
    return [Spent(mission.id, usd, role, estimate=True, tokens=tokens, included=included)]
