"""What the runner needs to know of Claude Code."""

from functools import cache

from actors.runner.agent import Driver
from actors.runner.agents.claude.account import account_settings
from actors.runner.agents.claude.session import ClaudeSession
from actors.sandbox.probe import sandbox_unavailable

DRIVER = Driver(
    ClaudeSession,
    why_no_sandbox=cache(lambda _command: sandbox_unavailable()),
    account=account_settings,
    reads_without_commands=True,
    starts_early=True,
)
