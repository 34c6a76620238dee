"""The wording of a session's caveats."""

from collections.abc import Callable
from typing import Any

from events.causes import caveats
from projections.rules.roles import AGENTS
from projections.text.phrases.template import Phrases

OPENINGS = {
    "folder": "let commands add files to {name}",
    "domains": "open the domains {name}",
    "socket": "open the socket {name}",
    "switch": "set {name}",
    "file_rules": "switch off its file rules",
    "unclosed": "open paths or domains that it would not close again",
}


def _about_agent(lack: str) -> Callable[[Any], str]:
    return lambda cause: f"the {{role}} is {AGENTS[cause.agent].name}{lack}"


PHRASES: Phrases = {
    caveats.SandboxOff: "it is switched off",
    caveats.CommandUnobserved: _about_agent(
        ": no guard judges its calls, there are no tool facts, and its cost is not counted"
    ),
    caveats.AgentUnpriced: _about_agent(
        " with no prices: its tokens are counted, but not its cost"
    ),
    caveats.CodexPartlyGuarded: _about_agent(
        ": the guard is not told in which folder a command runs, "
        "the files it reads are known only from its commands, "
        "and secrets are not masked in the output of a command that is still running"
    ),
    caveats.ReaderUnsandboxed: _about_agent(
        " without a sandbox ({why}): it works in a copy, guarded"
    ),
    caveats.WorkerUnsandboxed: "the agent's commands ran without a sandbox: {why}",
    caveats.SandboxLoosened: lambda cause: (
        "Claude Code's own settings loosen the agent's sandbox: they " + OPENINGS[cause.opening]
    ),
    caveats.GitLoginReadable: "the agent's commands could use the login in {paths:join=, }",
    caveats.SubscriptionLeft: (
        "it was ordered on a subscription, but billed to {payer}, under a cap"
    ),
}
