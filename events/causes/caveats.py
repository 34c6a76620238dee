"""What an agent's session runs without."""

from events.causes.base import Cause, Quote, Sentence
from events.settings import AgentKind


class SandboxOff(Cause, frozen=True, tag="sandbox_off"):
    pass


class CommandUnobserved(Cause, frozen=True, tag="command_unobserved"):
    """Automata sees nothing of what a plain command does."""

    role: str
    agent: AgentKind


class AgentUnpriced(Cause, frozen=True, tag="agent_unpriced"):
    role: str
    agent: AgentKind


class CodexPartlyGuarded(Cause, frozen=True, tag="codex_partly_guarded"):
    role: str
    agent: AgentKind


class ReaderUnsandboxed(Cause, frozen=True, tag="reader_unsandboxed"):
    role: str
    agent: AgentKind
    why: SandboxOff | Quote


class WorkerUnsandboxed(Cause, frozen=True, tag="worker_unsandboxed"):
    why: SandboxOff | Quote


class SubscriptionLeft(Cause, frozen=True, tag="subscription_left"):
    payer: str


Caveat = (
    CommandUnobserved
    | AgentUnpriced
    | CodexPartlyGuarded
    | ReaderUnsandboxed
    | WorkerUnsandboxed
    | SubscriptionLeft
    | Quote
    | Sentence
)
