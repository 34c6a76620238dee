"""What the runner needs to know of Claude Code."""

from functools import cache

from adapters.agents.claude.account import account_settings
from adapters.agents.claude.session import ClaudeSession
from adapters.agents.protocol import Driver
from toolkit.sandbox.probe import sandbox_unavailable

DRIVER = Driver(
    ClaudeSession,
    why_no_sandbox=cache(lambda _command: sandbox_unavailable()),
    account=account_settings,
    reads_without_commands=True,
    starts_early=True,
)
