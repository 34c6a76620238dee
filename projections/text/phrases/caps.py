"""The wording of caps."""

from events.causes import caps
from projections.rules.roles import AGENTS
from projections.text.phrases.template import Phrases

CAPS = {
    "budget_usd": "the cap of ${caps[budget_usd]:.2f}",
    "daily_budget_usd": "the fleet's daily cap of ${caps[daily_budget_usd]:.2f}",
    "budget_tokens": "the cap of {caps[budget_tokens]:,.0f} tokens",
}
LIFTS = {
    "budget_usd": "give --budget-usd none",
    "budget_tokens": "give --budget-tokens none",
    # A variable would reach only the command at hand, and this cap is the running fleet's.
    "daily_budget_usd": "run `automata configure --daily-budget-usd none`",
}


def _unenforceable(cause: caps.CapUnenforceable) -> str:
    agent, names = AGENTS[cause.agent], [name for name in CAPS if name in cause.caps]
    which = " and ".join(CAPS[name] for name in names)
    lift = ", and ".join(LIFTS[name] for name in names)
    if agent.reports == "nothing":
        lack = "reports no spending"
        remedy = f"To go without, {lift}. The limits on rounds and time still bind."
        line = 'budget_usd = "none"' if "budget_usd" in names else ""
    else:
        lack = "reports tokens and not dollars"
        price = ("{model}=" if cause.model else "") + "INPUT/CACHED/OUTPUT"
        remedy = (
            f"Give --prices {price} (dollars for a million tokens). "
            f"Or {lift}, and cap it with --budget-tokens N."
        )
        line = f'prices = ["{price}"]'
    if line and cause.in_fleet:
        remedy += f" For `automata start`, write {line} in .automata/config.toml."
    return f"The {{role}} is {agent.name}, which {lack}, so {which} cannot be enforced. {remedy}"


PHRASES: Phrases = {
    caps.BudgetSpent: "${spent_usd:.2f} is spent, and the cap is ${cap_usd:.2f}",
    caps.TokensSpent: "{tokens:,} tokens are used, and --budget-tokens is {cap:,}",
    caps.DeadlinePassed: "the deadline has passed",
    caps.CapUnenforceable: _unenforceable,
}
