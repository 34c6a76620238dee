"""What the runner needs to know of Codex."""

from adapters.agents.codex.account import account_arguments
from adapters.agents.codex.config import why_no_sandbox
from adapters.agents.codex.hooks import hook_flags
from adapters.agents.codex.session import CodexSession
from adapters.agents.protocol import Driver
from events.causes.caveats import CodexPartlyGuarded

DRIVER = Driver(
    CodexSession,
    why_no_sandbox,
    try_out=hook_flags,
    account_arguments=account_arguments,
    payer="Codex's own login or key",
    worker_lacks=CodexPartlyGuarded,
)
