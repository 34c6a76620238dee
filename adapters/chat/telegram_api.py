"""Calls to Telegram's Bot API."""

import json
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from adapters.chat.access import (
    THROTTLE_SECONDS,
    TIMEOUT_SECONDS,
    ServiceError,
    TelegramAccess,
    ThrottledError,
)


class BadRequestError(ServiceError):
    """Telegram refused a call, and would refuse it again."""


def call(access: TelegramAccess, method: str, **arguments: Any) -> None:
    body = json.dumps({"chat_id": access.chat, **arguments}).encode()
    url = f"{access.api_url}/bot{access.token}/{method}"
    try:
        request = Request(url, body, {"Content-Type": "application/json"})
        with urlopen(request, timeout=TIMEOUT_SECONDS):
            pass
    except HTTPError as error:
        raise _refusal(error) from None
    except (OSError, HTTPException, ValueError) as error:
        cause = error if isinstance(error, OSError) else type(error).__name__  # May quote the URL.
        raise ServiceError(f"no answer from Telegram: {cause}") from None


def _refusal(error: HTTPError) -> ServiceError:
    try:
        with error:
            said = json.load(error)
    except (OSError, ValueError):
        said = {}
    if error.code == 429:
        seconds = said.get("parameters", {}).get("retry_after", THROTTLE_SECONDS)
        return ThrottledError(float(seconds))
    kind = BadRequestError if error.code == 400 else ServiceError
    return kind(f"Telegram answered {error.code}: {said.get('description', error.reason)}")
