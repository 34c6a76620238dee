"""Which agent plays each role, and which caps its reports can hold it to."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from events.causes.caps import CapUnenforceable
from events.settings import AgentKind, Settings
from events.turns import Role
from projections.mission import Mission
from projections.purpose import JUDGE_CHANGE


class Agent(Struct, frozen=True):
    """What a decision may know of one kind of agent. How to drive it is the runner's affair."""

    name: str  # As it stands in a sentence.
    program: str  # Empty if the owner must give one.
    reports: Literal["dollars", "tokens", "nothing"]
    review_model: str = ""  # Empty for the worker's.


AGENTS: dict[AgentKind, Agent] = {
    "claude": Agent("Claude Code", "claude", "dollars", review_model="opus"),
    "codex": Agent("Codex", "codex", "tokens"),
    "command": Agent("a plain command", "", "nothing"),
}
# The prefix of each other role's settings: `review_agent`, `review_cmd`, `review_model`.
PREFIXES = {"reviewer": "review", "verifier": "verify", "arbiter": "verify", "planner": "planner"}
ROLES: tuple[Role, ...] = ("worker", "reviewer", "verifier", "planner")
_RATE = r"\s*(\d{1,6}(?:\.\d{1,9})?)\s*"
_PRICE = re.compile(rf"(?:([^=\s]+)\s*=)?{_RATE}/{_RATE}/{_RATE}")


class RoleConfig(Struct, frozen=True):
    """Who plays a role."""

    agent: AgentKind
    command: str  # Empty for the agent's usual program.
    model: str  # Empty for the agent's own choice.


class Price(Struct, frozen=True):
    """Dollars for a million tokens."""

    input: float
    cached: float
    output: float


def role_config(settings: Settings, role: Role) -> RoleConfig:
    """The agent, command and model of a role.

    A role takes after the worker, but for what would mean nothing to another agent.
    """
    worker = RoleConfig(settings.agent, settings.agent_cmd, settings.model)
    if role == "worker":
        return worker
    agent, command, model = (
        getattr(settings, f"{PREFIXES[role]}_{key}") for key in ("agent", "cmd", "model")
    )
    like = worker if agent in ("", worker.agent) else RoleConfig(agent, "", "")
    if role == "reviewer":
        model = model or AGENTS[like.agent].review_model
    return RoleConfig(like.agent, command or like.command, model or like.model)


def roles_in(settings: Settings, *, planner: bool) -> tuple[Role, ...]:
    """The roles that these settings use.

    The verifier is always among them, since its agent also rules on test changes.
    """
    absent = {"reviewer": not settings.trigger, "planner": not planner}
    return tuple(role for role in ROLES if not absent.get(role))


def roles_of(mission: Mission) -> tuple[Role, ...]:
    if task := mission.queued.planner_task:
        return ("verifier",) if task.kind == JUDGE_CHANGE else ("planner",)
    return roles_in(mission.settings, planner=False)


def agents_of(mission: Mission) -> set[AgentKind]:
    return {role_config(mission.settings, role).agent for role in roles_of(mission)}


def parse_prices(entries: Iterable[str]) -> dict[str, Price]:
    """The prices that the setting gives.

    By model; the empty name stands for any. Raises ValueError with a malformed entry.
    """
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
    who = role_config(settings, role)
    reports = AGENTS[who.agent].reports
    return reports == "dollars" or (reports == "tokens" and bool(price_of(settings, who.model)))


def unenforceable(settings: Settings, roles: Sequence[Role]) -> CapUnenforceable | None:
    """The first role whose agent would not be bound by a cap in these settings."""
    for role in roles:
        if caps := _loose_caps(settings, role):
            who = role_config(settings, role)
            return CapUnenforceable(role, who.agent, who.model, caps, in_fleet="planner" in roles)
    return None


def _loose_caps(settings: Settings, role: Role) -> dict[str, float]:
    """The caps that would not bind this role, by the names of their settings.

    The planner's spending is part of no mission's, so only the day's cap must hold it.
    """
    caps, in_a_mission = {}, role != "planner"
    if not reports_dollars(settings, role):
        if in_a_mission and settings.budget_usd is not None:
            caps["budget_usd"] = settings.budget_usd
        if settings.daily_budget_usd is not None:
            caps["daily_budget_usd"] = settings.daily_budget_usd
    silent = AGENTS[role_config(settings, role).agent].reports == "nothing"
    if in_a_mission and silent and settings.budget_tokens is not None:
        caps["budget_tokens"] = settings.budget_tokens
    return caps


def agent_commands(settings: Settings) -> tuple[str, ...]:
    """The command line that is set for each role's agent. Any may be empty."""
    return settings.agent_cmd, settings.review_cmd, settings.verify_cmd, settings.planner_cmd
