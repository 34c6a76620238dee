"""What an agent's session runs without."""

from typing import Literal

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


# "unclosed" is whatever the CLI did not close when it was told to.
Opening = Literal["folder", "domains", "socket", "switch", "file_rules", "unclosed"]


class SandboxLoosened(Cause, frozen=True, tag="sandbox_loosened"):
    """By Claude Code's own settings, in a way that could not be undone."""

    opening: Opening
    name: str = ""  # Of the folder, the domains, the socket or the switch.


class GitLoginReadable(Cause, frozen=True, tag="git_login_readable"):
    """The agent's sandbox could not hide the logins in these files of git's settings."""

    paths: tuple[str, ...]


class SubscriptionLeft(Cause, frozen=True, tag="subscription_left"):
    payer: str


Caveat = (
    CommandUnobserved
    | AgentUnpriced
    | CodexPartlyGuarded
    | ReaderUnsandboxed
    | WorkerUnsandboxed
    | SandboxLoosened
    | GitLoginReadable
    | SubscriptionLeft
    | Quote
    | Sentence
)
