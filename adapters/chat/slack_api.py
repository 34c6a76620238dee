"""Slack's Web API, without the client's own retry, which can post a message twice."""

import logging
import time
from collections.abc import Iterator
from functools import cached_property
from http.client import HTTPException
from typing import Any

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError

from adapters.chat.access import (
    THROTTLE_SECONDS,
    TIMEOUT_SECONDS,
    ServiceError,
    SlackAccess,
    ThrottledError,
)

Json = dict[str, Any]

# Trouble is reported through the log; the library's own lines would garble the terminal.
QUIET = logging.getLogger("automata.slack")
QUIET.addHandler(logging.NullHandler())
QUIET.propagate = False

# Slack fetches a link to preview it, which would leak whatever an agent had put in the URL.
INERT = {"unfurl_links": False, "unfurl_media": False, "parse": "none"}
REMEDIES = {
    "invalid_auth": "check the token",
    "not_allowed_token_type": "the bot token begins xoxb-, the app-level token xapp-",
    "token_revoked": "make a new token",
    "account_inactive": "install the app again",
    "missing_scope": "apply the manifest and install the app again",
    "not_in_channel": "type `/invite` in the channel, and choose the app",
    "channel_not_found": "check the channel's id, and invite the app to it",
    "user_not_found": "check the owner's member id",
}
# Errors that say nothing about the message: the same call may work later.
PASSING = (
    "internal_error",
    "fatal_error",
    "service_unavailable",
    "request_timeout",
    "ratelimited",
    "rate_limited",
    "message_limit_exceeded",
    "team_added_to_org",
    "org_login_required",
    "token_expired",
    "not_authed",
    "is_archived",
    *REMEDIES,
)
NOTE_TYPE = "automata_note"
PAGE_SIZE = 999
SHARED_APP = (
    "something else is connected with this app, and Slack gives each message to only one "
    "connection. Stop it, or make an app for this workspace"
)


class SlackRefusedError(ServiceError):
    """Slack answered, with an error."""

    def __init__(self, method: str, code: str) -> None:
        remedy = f" ({REMEDIES[code]})" if code in REMEDIES else ""
        super().__init__(f"{method} answered {code}{remedy}")
        self.code = code

    @property
    def is_final(self) -> bool:
        """Whether this very call would be refused again. An unknown error is taken to be so."""
        return self.code not in PASSING and not self.code.startswith("HTTP ")


class SlackApi:
    def __init__(self, access: SlackAccess) -> None:
        self.access = access
        self.client = WebClient(
            access.bot_token, access.api_url, TIMEOUT_SECONDS, logger=QUIET, retry_handlers=[]
        )
        self._not_before: dict[str, float] = {}  # By method, after a Retry-After.

    def call(self, method: str, **arguments: Any) -> Json:
        early = self._not_before.get(method, 0) - time.monotonic()
        if early > 0:
            raise ThrottledError(early)
        try:
            return dict(getattr(self.client, method.replace(".", "_"))(**arguments).data)
        except SlackApiError as error:
            raise self._explained(method, error.response) from None
        except (OSError, HTTPException, SlackClientError) as error:
            raise ServiceError(f"no answer from Slack: {error}") from None

    def _explained(self, method: str, response: Any) -> ServiceError:
        if isinstance(response, dict):  # The body was not JSON.
            status, headers, code = response.get("status"), response.get("headers", {}), None
        else:
            status, headers, code = response.status_code, response.headers, response.get("error")
        if status != 429:
            return SlackRefusedError(method, code if code and status == 200 else f"HTTP {status}")
        headers = {name.lower(): value for name, value in headers.items()}
        seconds = float(headers.get("retry-after", THROTTLE_SECONDS))
        self._not_before[method] = time.monotonic() + seconds
        return ThrottledError(seconds)

    @cached_property
    def identity(self) -> Json:
        return self.call("auth.test")

    @cached_property
    def channel(self) -> str:
        if self.access.channel:
            return self.access.channel
        return str(self.call("conversations.open", users=self.access.owners[0])["channel"]["id"])

    def post(self, name: str, content: Json, thread: str = "") -> str:
        """Post a message and return its timestamp.

        `name` travels with the message, so that `find` can tell whether it arrived.
        """
        posted = self.call(
            "chat.postMessage",
            channel=self.channel,
            thread_ts=thread or None,
            metadata={"event_type": NOTE_TYPE, "event_payload": {"id": name}},
            **INERT,
            **content,
        )
        return str(posted["ts"])

    def edit(self, ts: str, content: Json) -> None:
        self.call("chat.update", channel=self.channel, ts=ts, **INERT, **content)

    def find(self, name: str, thread: str, oldest: float) -> str | None:
        """The `ts` of our post of that name, if it arrived."""
        for message in self.messages(thread, f"{oldest:.6f}"):
            payload = message.get("metadata", {}).get("event_payload", {})
            if payload.get("id") == name and message.get("bot_id") == self.identity["bot_id"]:
                return str(message["ts"])
        return None

    def messages(self, thread: str, oldest: str) -> Iterator[Json]:
        """The messages of a thread, or else of the channel itself."""
        method = "conversations.replies" if thread else "conversations.history"
        arguments: Json = {"channel": self.channel, "oldest": oldest, "limit": PAGE_SIZE}
        if thread:
            arguments["ts"] = thread
        while True:
            try:
                page = self.call(method, include_all_metadata=True, **arguments)
            except SlackRefusedError as error:
                if error.code == "thread_not_found":  # Someone deleted it.
                    return
                raise
            yield from page["messages"]
            arguments["cursor"] = page.get("response_metadata", {}).get("next_cursor")
            if not arguments["cursor"]:
                return
