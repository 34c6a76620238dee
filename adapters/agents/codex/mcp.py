"""Whether the user's own set-up of Codex vouches for an MCP tool."""

import re
from collections.abc import Sequence
from itertools import pairwise

from adapters.agents.messages import Message, part

APPROVED = "approve"
SERVER_MODE = "default_tools_approval_mode"


def vouched_tools(status: Message, config: Message) -> set[str]:
    """The MCP tools that are vouched for.

    Those that a server marks read-only or `config.toml` approves, each as `plain` spells it.
    """
    vouched: set[str] = set()
    doubted: set[str] = set()
    for server in map(part, status.get("data") or ()):
        settings = part(config, "mcp_servers", str(server.get("name")))
        for name, tool in part(server, "tools").items():
            mode = part(settings, "tools", name).get("approval_mode") or settings.get(SERVER_MODE)
            trusted = mode == APPROVED or part(tool, "annotations").get("readOnlyHint") is True
            (vouched if trusted else doubted).add(plain(f"mcp__{server.get('name')}__{name}"))
    return vouched - doubted


def plain(tool: str) -> str:
    """Codex turns whatever is not a letter or a digit into underscores."""
    return re.sub(r"[^A-Za-z0-9]+", "_", tool)


def left_to_the_guard(config: Message) -> dict[str, object]:
    """Settings that leave the approval of MCP tools to the guard.

    In its sandbox Codex would refuse a tool that the policy allows, having nobody to ask.
    """
    servers = part(config, "mcp_servers")
    undecided = [name for name in servers if part(servers, name).get(SERVER_MODE) in (None, "auto")]
    return (
        {"mcp_servers": {name: {SERVER_MODE: APPROVED} for name in undecided}} if undecided else {}
    )


def config_flags(arguments: Sequence[str]) -> list[str]:
    """The user's arguments that change the configuration."""
    given = (value for flag, value in pairwise(arguments) if flag in ("-c", "--config"))
    return [word for value in given for word in ("-c", value)]
