"""Automata's hooks in a project's `.claude/settings.json`, and its server in `.mcp.json`."""

import re
from pathlib import Path
from typing import Any

from automata.kit.json_files import Json, refusal

SETTINGS = Path(".claude/settings.json")
# The settings are shared and so name no machine's paths. This link, which git ignores, does.
PROGRAM_LINK = Path(".automata/run/bin/automata")
MCP_SERVERS = Path(".mcp.json")
HOOKS = {
    "PreToolUse": "pre-tool-use",
    "PostToolUse": "post-tool-use",
    "SubagentStop": "subagent-stop",
}
TIMEOUT_SECONDS = 30
# Automata's own sessions may not use the server, so they need not wait for it to start.
STAND_DOWN = '[ "$AUTOMATA_GUARDED" = 1 ] && exit 0; '
SERVER = f'{STAND_DOWN}PATH="$PWD/{PROGRAM_LINK.parent}:$PATH:$HOME/.local/bin"; exec automata mcp'


def hook_command(name: str) -> str:
    # Exit 2 blocks even where `onFailure` is unknown. At a subagent's stop it would also send the
    # subagent back without end, so there a failure keeps its own exit code.
    on_failure = " || exit 2" if name == "pre-tool-use" else ""
    return (
        f"{STAND_DOWN}"
        f'PATH="${{CLAUDE_PROJECT_DIR:-.}}/{PROGRAM_LINK.parent}:$PATH:$HOME/.local/bin"; '
        "command -v automata >/dev/null || "
        "echo 'Install Automata, then run: automata setup' >&2; "
        f"automata hook {name}{on_failure}"
    )


def add_hooks(settings: Json, path: Path) -> None:
    """Add what is missing. A hook that already calls Automata keeps its command."""
    events = settings.setdefault("hooks", {})
    if not isinstance(events, dict):
        raise refusal(path, "`hooks` must be an object")
    for event, name in HOOKS.items():
        groups = _objects(events.setdefault(event, []), f"hooks.{event}", path)
        ours = [
            hook
            for group in groups
            for hook in _objects(group.get("hooks", []), f"`hooks` in hooks.{event}", path)
            if group.get("matcher", "") in ("", "*", ".*")
            and re.search(rf"""automata["']? hook {name}\b""", str(hook.get("command")))
        ]
        if not ours:
            ours = [{"type": "command", "command": hook_command(name), "timeout": TIMEOUT_SECONDS}]
            groups.append({"matcher": "*", "hooks": ours})
        for hook in ours:
            hook["onFailure"] = "block"


def add_server(config: Json, path: Path) -> None:
    """An entry that is already called `automata` is the person's own way to start it."""
    servers = config.setdefault("mcpServers", {})
    if not isinstance(servers, dict):
        raise refusal(path, "`mcpServers` must be an object")
    servers.setdefault("automata", {"type": "stdio", "command": "sh", "args": ["-c", SERVER]})


def _objects(value: Any, place: str, path: Path) -> list[Json]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise refusal(path, f"{place} must be a list of objects")
    return value
