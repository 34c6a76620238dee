"""The ways a turn can end that are the same for every agent."""

import re
import signal

from adapters.agents.protocol import TurnResult
from adapters.agents.reset_time import reset_time

USAGE_LIMIT = re.compile(r"usage limit|limit reached|hit your .{0,30}limit", re.IGNORECASE)
PAY = "The account cannot pay ({}). Add credit or raise its limit."


def from_exit(
    code: int, stderr: str, now: float, limit: re.Pattern[str] = USAGE_LIMIT
) -> TurnResult:
    """The process ended with no result."""
    said = f": {stderr[-500:]}" if stderr else ""
    if limit.search(stderr):
        return TurnResult("limited", stderr[-500:], resets_at=reset_time(stderr, now))
    if code in (-signal.SIGKILL, -signal.SIGTERM):
        return TurnResult("lost", f"the agent was killed by signal {-code}", killed=True)
    how = f"died of signal {-code}" if code < 0 else f"exited {code}"
    return TurnResult("incomplete", f"the agent {how} with no result{said}", killed=True)


def from_status(status: object, detail: str) -> TurnResult:
    """An API error that is not about the account. Trying again helps unless it was refused."""
    refused = isinstance(status, int) and status < 500 and status not in (408, 409, 429)
    return TurnResult("rejected" if refused else "overloaded", detail)


def unguarded(agent: str, tool: str) -> TurnResult:
    problem = (
        f"{agent} ran a tool ({tool}) without the guard's consent, so it was stopped. "
        "Look for what switches its hooks off, in agent_args, its settings, a script that "
        "starts it, or your shell's start-up files."
    )
    return TurnResult("cannot_start", problem, killed=True)


def too_long(timeout: float) -> TurnResult:
    return TurnResult("timed_out", f"the turn took over {timeout:g} s")


def too_quiet(idle_timeout: float) -> TurnResult:
    return TurnResult("timed_out", f"the agent was silent for {idle_timeout:g} s")
