"""Who pays for the agent's requests. Where two could, nobody guesses."""

import os
import subprocess
from pathlib import Path
from typing import Literal

from actors.runner.agents.claude.session import API_KEYS
from actors.runner.messages import Message, parse, part
from actors.site import without_secrets
from events.errors import SetupError
from events.settings import Settings

Billing = Literal["api", "subscription"]

OWN_LOGIN = "API usage, through Claude Code's own login"
CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")


def choose_billing(asked: str, agent: list[str]) -> tuple[Billing, str]:
    """The kind, and its source in words."""
    cloud = next(filter(os.environ.get, CLOUDS), None)
    if cloud and asked == "subscription":
        raise SetupError(f"Billing is 'subscription', but {cloud} is set. Unset one of them.")
    if cloud:
        return "api", f"your cloud account ({cloud})"
    key, subscription = _api_key(), _subscription(agent)
    if key and subscription and asked == "auto":
        raise SetupError(
            f"Both an API key ({key}) and a subscription login are present, and Claude Code would "
            "silently bill the key. Choose with AUTOMATA_BILLING=api or "
            "AUTOMATA_BILLING=subscription (or --billing)."
        )
    if asked == "subscription" and not subscription:
        raise SetupError(
            "Billing is 'subscription', but none is logged in. Run `claude` and /login."
        )
    if asked == "api" and subscription and not key:
        raise SetupError(
            "Billing is 'api', but only a subscription is logged in. Set ANTHROPIC_API_KEY."
        )
    if subscription and asked != "api":
        return "subscription", "your Claude subscription"
    return "api", f"API key ({key})" if key else OWN_LOGIN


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


def _config_dir() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def _api_key() -> str | None:
    """Where a key is given, if one is."""
    if variable := next(filter(os.environ.get, API_KEYS), None):
        return variable
    settings = _json(_config_dir() / "settings.json")
    if settings.get("apiKeyHelper") or any(map(part(settings, "env").get, API_KEYS)):
        return "in Claude Code's settings"
    return None


def _subscription(agent: list[str]) -> bool:
    if os.environ.get("CLAUDE_CODE_OAUTH_TOKEN"):
        return True
    if _json(_config_dir() / ".credentials.json").get("claudeAiOauth"):
        return True
    account = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    # On a Mac the login is in the keychain, and only the CLI can tell which kind it is.
    return "oauthAccount" in _json(account) and login_of(agent).get("authMethod") == "claude.ai"


def login_of(agent: list[str]) -> Message:
    """What Claude Code is logged in with, leaving API keys aside."""
    environment = {
        name: value for name, value in without_secrets(os.environ).items() if name not in API_KEYS
    }
    try:
        argv = [*agent, "auth", "status", "--json"]
        said = subprocess.run(argv, env=environment, input=b"", capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return {}
    return parse(said.stdout)


def _json(path: Path) -> Message:
    try:
        return parse(path.read_bytes())
    except OSError:
        return {}
