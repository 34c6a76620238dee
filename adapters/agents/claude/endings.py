"""How a turn ended. Neither `subtype` nor the exit code can be trusted to say."""

import re

from adapters.agents.endings import PAY, USAGE_LIMIT, from_status
from adapters.agents.messages import Message, part
from adapters.agents.protocol import TurnResult
from adapters.agents.reset_time import reset_time

NO_CREDIT = re.compile(
    r"credit balance|monthly (?:\w+ )?limit|spend(?:ing)? limit|API usage limit", re.IGNORECASE
)
LOG_IN = "Claude Code's login is not accepted ({}). Run `claude` and /login, or fix the API key."


def from_result(result: Message, api_error: str, rate_limit: Message, now: float) -> TurnResult:
    """How a turn ended, from its `result` message.

    `api_error` and `rate_limit` are the latest that the stream reported in this turn.
    """
    text = str(result.get("result") or "; ".join(map(str, result.get("errors") or ())))
    reason, status = result.get("terminal_reason"), result.get("api_error_status")
    if not result.get("is_error"):
        return TurnResult("completed", text=text, answer=part(result, "structured_output") or None)
    detail = text[:500] or str(reason or result.get("subtype"))
    if reason == "budget_exhausted":
        return TurnResult("stopped", "the cap is reached")
    if reason == "prompt_too_long":
        return TurnResult("rejected", detail)
    if reason != "api_error" and result.get("subtype") != "success":
        return TurnResult("incomplete", detail)
    if status in (401, 403) or api_error == "authentication_failed":
        return TurnResult("no_access", LOG_IN.format(detail))
    if status == 402 or api_error == "billing_error" or NO_CREDIT.search(text):
        return TurnResult("no_access", PAY.format(detail))
    rejected = rate_limit.get("status") == "rejected"
    if status in (429, None) and (rejected or USAGE_LIMIT.search(text)):
        stated = rate_limit.get("resetsAt") if rejected else None
        resets = float(stated) if isinstance(stated, int | float) else reset_time(text, now)
        return TurnResult("limited", detail, resets_at=resets)
    return from_status(status, detail)
