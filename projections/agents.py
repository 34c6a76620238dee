"""Which agent plays each role, and which caps its reports can hold it to."""

import re
from collections.abc import Iterable

from msgspec import Struct

from events.settings import AgentKind, Settings
from events.turns import Role
from projections.mission import Mission

NAMES: dict[AgentKind, str] = {"claude": "Claude Code", "codex": "Codex", "command": "the command"}
# The prefix of each other role's settings: `review_agent`, `review_cmd`, `review_model`.
PREFIXES = {"reviewer": "review", "verifier": "verify", "arbiter": "verify", "planner": "planner"}
ROLES: tuple[Role, ...] = ("worker", "reviewer", "verifier", "planner")
CLAUDE_REVIEWER = "opus"
_RATE = r"\s*(\d{1,6}(?:\.\d{1,9})?)\s*"
_PRICE = re.compile(rf"(?:([^=\s]+)\s*=)?{_RATE}/{_RATE}/{_RATE}")


class Player(Struct, frozen=True):
    agent: AgentKind
    command: str  # Empty for the agent's usual program.
    model: str  # Empty for the agent's own choice.


class Price(Struct, frozen=True):
    """Dollars for a million tokens."""

    input: float
    cached: float
    output: float


def player(settings: Settings, role: Role) -> Player:
    """A role takes after the worker, but for what would mean nothing to another agent."""
    worker = Player(settings.agent, settings.agent_cmd, settings.model)
    if role == "worker":
        return worker
    agent, command, model = (
        getattr(settings, f"{PREFIXES[role]}_{key}") for key in ("agent", "cmd", "model")
    )
    like = worker if agent in ("", worker.agent) else Player(agent, "", "")
    usual = CLAUDE_REVIEWER if (role, like.agent) == ("reviewer", "claude") else like.model
    return Player(like.agent, command or like.command, model or usual)


def roles_in(settings: Settings, *, planner: bool) -> tuple[Role, ...]:
    """The verifier is always among them, since its agent also rules on test changes."""
    absent = {"reviewer": not settings.trigger, "planner": not planner}
    return tuple(role for role in ROLES if not absent.get(role))


def roles_of(mission: Mission) -> tuple[Role, ...]:
    return ("planner",) if mission.queued.chore else roles_in(mission.settings, planner=False)


def agents_of(mission: Mission) -> set[AgentKind]:
    return {player(mission.settings, role).agent for role in roles_of(mission)}


def parse_prices(entries: Iterable[str]) -> dict[str, Price]:
    """By model; the empty name stands for any. Raises ValueError with a malformed entry."""
    prices = {}
    for entry in entries:
        if not (found := _PRICE.fullmatch(entry.strip())):
            raise ValueError(entry)
        prices[found[1] or ""] = Price(*map(float, found.groups()[1:]))
    return prices


def price_of(settings: Settings, model: str) -> Price | None:
    prices = parse_prices(settings.prices)
    return prices.get(model) or prices.get("")


def reports_dollars(settings: Settings, role: Role) -> bool:
    who = player(settings, role)
    return who.agent == "claude" or (who.agent == "codex" and bool(price_of(settings, who.model)))


def unenforceable(settings: Settings, roles: Iterable[Role]) -> str | None:
    """Why a cap in these settings would not bind, and what to do about it."""
    for role in roles:
        who, caps = player(settings, role), {}
        if not reports_dollars(settings, role):
            if settings.budget_usd is not None:
                caps[f"the cap of ${settings.budget_usd:.2f}"] = "--budget-usd none"
            if settings.daily_budget_usd is not None:
                daily = f"the fleet's daily cap of ${settings.daily_budget_usd:.2f}"
                caps[daily] = "AUTOMATA_DAILY_BUDGET_USD=none"
        if who.agent == "command" and settings.budget_tokens is not None:
            caps[f"the cap of {settings.budget_tokens:,} tokens"] = "--budget-tokens none"
        if not caps:
            continue
        lift, which = " and ".join(caps.values()), " and ".join(caps)
        if who.agent == "command":
            return (
                f"The {role} is a plain command, which reports no spending, so {which} cannot be "
                f"enforced. Give {lift}, and bound it with --max-loops, --agent-timeout or --until."
            )
        return (
            f"The {role} is Codex, which reports tokens and not dollars, so {which} cannot be "
            f"enforced. Give --prices {who.model + '=' if who.model else ''}INPUT/CACHED/OUTPUT "
            f"(dollars for a million tokens), or --budget-tokens N with {lift}."
        )
    return None
