"""Who pays for the agent's requests. Where two could, nobody guesses."""

import os
import shlex
from pathlib import Path
from typing import Literal

from adapters.agents.claude import account
from adapters.agents.claude.inquiry import inquire
from adapters.agents.protocol import Payer
from events.settings import Settings
from toolkit.errors import SetupError
from toolkit.git.locate import nearest_root
from toolkit.secrets.environment import without_secrets

Billing = Literal["api", "subscription"]


def choose_billing(settings: Settings, agent: list[str], folder: Path) -> tuple[Billing, str]:
    """The kind, and its source in words. Every session's own handshake can still bring a cap."""
    asked, payer = settings.billing, _payer_without_keys(settings, agent, folder)
    key = next(filter(os.environ.get, account.API_KEYS), None)
    if key and payer.subscription and asked == "auto":
        raise SetupError(
            f"Both an API key ({key}) and a subscription login are present, and Claude Code would "
            "silently bill the key. Choose with AUTOMATA_BILLING=api or "
            "AUTOMATA_BILLING=subscription (or --billing)."
        )
    logged_out = payer in (account.NOBODY, account.UNKNOWN)
    if asked == "subscription" and not payer.subscription:
        raise SetupError(
            "Billing is 'subscription', but none is logged in. Run `claude` and /login."
            if logged_out
            else f"Billing is 'subscription', but Claude Code is set up to bill {payer.name}."
        )
    if asked == "api" and payer.subscription and not key:
        raise SetupError(
            "Billing is 'api', but only a subscription is logged in. Set ANTHROPIC_API_KEY."
        )
    if payer.subscription and asked != "api":
        return "subscription", payer.name
    return "api", f"API key ({key})" if key and (logged_out or payer.subscription) else payer.name


def _payer_without_keys(settings: Settings, agent: list[str], folder: Path) -> Payer:
    """Who would pay with no API key in the environment, where one would hide a subscription."""
    root = nearest_root(folder)
    arguments = shlex.split(settings.agent_args) if settings.agent == "claude" else []
    given = account.account_settings(root, folder, [*agent[1:], *arguments])
    environment = account.without_keys(without_secrets(os.environ))
    answers = inquire(agent, folder, environment, given, ("initialize", "get_settings"))
    payer = account.payer_in(answers["initialize"])
    return account.behind_gateway(payer, answers["get_settings"], environment)


def describe_limits(settings: Settings) -> str:
    caps = [f"cap ${settings.budget_usd:.2f}" if settings.budget_usd else "no dollar cap"]
    if settings.budget_tokens:
        caps.append(f"{settings.budget_tokens:,} tokens")
    if settings.daily_budget_usd:
        caps.append(f"${settings.daily_budget_usd:.2f} a day")
    if settings.billing != "subscription":
        return ", ".join(caps)
    reserve = f"{settings.reserve_percent:g}% of each window is kept"
    return f"dollars are an equivalent; {', '.join(caps)}; {reserve}"
