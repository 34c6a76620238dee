"""The caps that stop a mission from spending more."""

from events.causes.base import Cause
from events.settings import AgentKind


class BudgetSpent(Cause, frozen=True, tag="budget_spent"):
    spent_usd: float
    cap_usd: float


class TokensSpent(Cause, frozen=True, tag="tokens_spent"):
    tokens: int
    cap: int


class DeadlinePassed(Cause, frozen=True, tag="deadline_passed"):
    pass


class CapUnenforceable(Cause, frozen=True, tag="cap_unenforceable"):
    """An agent reports too little for these caps to bind."""

    role: str
    agent: AgentKind
    model: str
    caps: dict[str, float]  # By the name of the setting.
    in_fleet: bool = False  # Then the remedy is a line in the config, and no flag.


Cap = BudgetSpent | TokensSpent | DeadlinePassed | CapUnenforceable
