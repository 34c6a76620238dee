"""What the runner needs to know of Codex."""

from adapters.agents.codex.account import account_arguments
from adapters.agents.codex.config import why_no_sandbox
from adapters.agents.codex.hooks import hook_flags
from adapters.agents.codex.session import CodexSession
from adapters.agents.protocol import Driver

DRIVER = Driver(
    CodexSession,
    why_no_sandbox,
    try_out=hook_flags,
    account_arguments=account_arguments,
    payer="Codex's own login or key",
    worker_lacks=(
        "the guard is not told in which folder a command runs, "
        "the files it reads are known only from its commands, "
        "and secrets are not masked in the output of a command that is still running"
    ),
)
