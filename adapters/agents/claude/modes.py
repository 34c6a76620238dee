"""The modes of Claude Code in which the guard would not work, and how to start outside them."""

from adapters.agents.messages import Message

# In bare mode no hook is called, and in safe mode no mod is loaded. Given as `--settings`, these
# outrank the environment and every settings file.
MODES_OFF = {"CLAUDE_CODE_SIMPLE": "0", "CLAUDE_CODE_SAFE_MODE": "0"}
HOOKS_LISTING = {"subtype": "get_hooks_listing"}


def mode_problem(listing: Message) -> str:
    """Why the guard would not work, from the answer to HOOKS_LISTING. The handshake hides it."""
    for key, flag in (("bareMode", "--bare"), ("safeMode", "--safe-mode")):
        if key in listing:
            return (
                f"Claude Code was started with {flag}, which switches Automata's guard off. "
                "Take that out of agent_args, agent_cmd, or the script that starts `claude`."
            )
    return ""
