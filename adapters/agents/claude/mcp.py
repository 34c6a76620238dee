"""Whether the user's own set-up of Claude Code vouches for an MCP tool."""

import re
from fnmatch import fnmatchcase

from adapters.agents.messages import Message, part

# What Claude Code is asked, when such a tool is called: servers connect after the handshake.
QUESTIONS = ({"subtype": "mcp_status"}, {"subtype": "list_permission_rules"})
DECIDES_ITSELF = ("bypassPermissions", "auto")


def is_read_only(tool: str, status: Message) -> bool:
    """Whether its server marks the tool read-only. Two tools may share one name."""
    marks = [
        part(each, "annotations").get("readOnly") is True
        for server in map(part, status.get("mcpServers") or ())
        for each in map(part, server.get("tools") or ())
        if tool == re.sub(r"[^A-Za-z0-9_-]", "_", f"mcp__{server.get('name')}__{each.get('name')}")
    ]
    return bool(marks) and all(marks)


def is_permitted(hook: Message, permissions: Message) -> bool:
    """Whether a rule or the mode may allow it. Claude Code then has the last word."""
    tool = str(hook.get("tool_name"))
    rules = map(part, part(permissions, "state").get("rules") or ())
    allowed = (str(rule.get("rule")) for rule in rules if rule.get("behavior") == "allow")
    return hook.get("permission_mode") in DECIDES_ITSELF or any(
        fnmatchcase(tool, pattern)
        for rule in allowed
        if rule.startswith("mcp__")
        for pattern in (rule.partition("(")[0], f"{rule}__*")
    )
