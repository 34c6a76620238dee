"""The account and endpoint that Claude Code uses: who pays, and how every role gets the same."""

import json
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from adapters.agents.messages import Message, parse, part
from adapters.agents.protocol import Payer

API_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
# Only a subscription issues these, though the handshake gives no plan for them.
PLAN_TOKENS = ("CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR")
HEADERS = "ANTHROPIC_CUSTOM_HEADERS"
KEY_HEADER = re.compile(r"(?im)^[ \t]*[\w-]*(?:key|token|authorization)[ \t]*:")
NOBODY = Payer("nobody, since Claude Code is not logged in")
UNKNOWN = Payer("API usage, since Claude Code does not say who pays")

# The settings that choose an account or an endpoint. The first are commands.
HELPERS = (
    *("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"),
    "proxyAuthHelper",
)
CHOICES = ("model", "modelOverrides", "forceLoginMethod", "forceLoginOrgUUID")
VARIABLES = (  # How their names start.
    *("ANTHROPIC_", "AWS_", "AZURE_", "GOOGLE_", "GCLOUD_", "CLOUDSDK_", "CLOUD_ML_", "VERTEX_"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "NODE_EXTRA_CA_CERTS", "SSL_CERT_"),
    *("CLAUDE_CODE_USE_", "CLAUDE_CODE_SKIP_", "CLAUDE_CODE_OAUTH_", "CLAUDE_CODE_API_KEY_"),
    *("CLAUDE_CODE_CLIENT_", "CLAUDE_CODE_CERT_", "CLAUDE_CODE_PROXY_", "CLAUDE_CODE_EXTRA_"),
    *("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"),
    *("DISABLE_PROMPT_CACHING", "API_TIMEOUT_MS"),
)


def payer_in(handshake: Message) -> Payer:
    """A subscription only if the handshake shows one, and nothing that would outrank it."""
    account = part(handshake, "account")
    provider = account.get("apiProvider")
    key, token = (account.get(name) or "none" for name in ("apiKeySource", "tokenSource"))
    if not provider:
        return UNKNOWN
    if provider != "firstParty":
        return Payer(f"your cloud account ({provider})")
    if key != "none":
        return Payer(f"API key ({key})")
    has_plan = account.get("subscriptionType") not in (None, "", "Claude API")
    if token in PLAN_TOKENS or (has_plan and token in ("none", "claude.ai")):
        return Payer("your Claude subscription", subscription=True)
    if token != "none":
        return Payer(f"API key ({token})")
    return Payer("API usage, through Claude Code's own login") if "email" in account else NOBODY


def behind_gateway(payer: Payer, settings: Message, environment: Mapping[str, str]) -> Payer:
    """A gateway that is sent a key of its own may bill that, which the handshake does not show.

    `settings` is the answer to `get_settings`.
    """
    headers = {**environment, **part(settings, "effective", "env")}.get(HEADERS, "")
    keyed = payer.subscription and KEY_HEADER.search(str(headers))
    return Payer(f"a gateway's key ({HEADERS})") if keyed else payer


def without_keys(environment: Mapping[str, str]) -> dict[str, str]:
    """Claude Code prefers a key to a subscription."""
    return {name: value for name, value in environment.items() if name not in API_KEYS}


def account_settings(root: Path, folder: Path, arguments: Sequence[str]) -> Message:
    """What the owner's checkout and the worker's arguments say of the account, and nothing else."""
    sources = _option(arguments, "--setting-sources")
    files = (
        ("project", folder / ".claude/settings.json"),
        ("local", root / ".claude/settings.local.json"),
        ("local", folder / ".claude/settings.local.json"),
    )
    layers = [_read(path) for name, path in files if sources is None or name in sources.split(",")]
    account: Message = {}
    for layer in (*layers, flag_settings(arguments, folder)):
        variables = {
            name: _anchored(value, folder)
            for name, value in part(layer, "env").items()
            if name.upper().startswith(VARIABLES)
        }
        # From the owner's checkout, or a relative path would run a script of the judged tree.
        there = f'cd {shlex.quote(str(folder))} || exit; export CLAUDE_PROJECT_DIR="$PWD"; '
        helpers = {name: f"{there}{layer[name]}" for name in HELPERS if layer.get(name)}
        choices = {name: layer[name] for name in CHOICES if name in layer}
        account = merged(account, helpers, choices, {"env": variables} if variables else {})
    return account


def account_marks(settings: Message) -> Message:
    """The part of an answer to `get_settings` that says who pays. A live process follows edits."""
    effective = part(settings, "effective")
    variables = {k: v for k, v in part(effective, "env").items() if k.upper().startswith(VARIABLES)}
    return {"env": variables, "helper": effective.get("apiKeyHelper")}


def flag_settings(arguments: Sequence[str], folder: Path) -> Message:
    """What the user's own `--settings` gives: a file, or JSON."""
    given = _option(arguments, "--settings") or "{}"
    return parse(given.encode()) if given.lstrip().startswith("{") else _read(folder / given)


def merged(*layers: Message) -> Message:
    """The last wins, and variables do so one by one."""
    settings = {name: value for layer in layers for name, value in layer.items()}
    variables = {name: value for layer in layers for name, value in part(layer, "env").items()}
    return settings | ({"env": variables} if variables else {})


def write_private(path: Path, settings: Message) -> None:
    """Settings can hold credentials, and a command line is there for all to read."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        json.dump(settings, file)


def _option(arguments: Sequence[str], name: str) -> str | None:
    found = None
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if word == name:
            found = following
        elif word.startswith(f"{name}="):
            found = word.partition("=")[2]
    return found


def _anchored(value: object, folder: Path) -> object:
    """A relative path, such as a certificate's, means the owner's file."""
    is_file = isinstance(value, str) and "." in value and os.path.isfile(folder / value)  # noqa: PTH113
    return str(folder / str(value)) if is_file else value


def _read(path: Path) -> Message:
    with suppress(OSError):
        return parse(path.read_bytes())
    return {}
