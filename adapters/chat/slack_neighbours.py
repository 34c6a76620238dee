"""Other projects' apps in this channel, known by their posts. Each reads every message there."""

import time
from itertools import islice

from adapters.chat.slack_api import NOTE_TYPE, PAGE_SIZE, Json, SlackApi

RECENT_SECONDS = 7 * 86400  # A standing fleet posts daily.


class Neighbours:
    def __init__(self, api: SlackApi) -> None:
        self._api = api
        self._looked = not api.access.channel  # No other app can read a direct message.
        self.bots: frozenset[str] = frozenset()  # Their member ids.

    def look(self) -> None:
        """Read the channel's latest page, once. Later posts are noticed as they come."""
        if not self._looked:
            recent = self._api.messages("", f"{time.time() - RECENT_SECONDS:.6f}")
            for post in islice(recent, PAGE_SIZE):
                self.notice(post)
            self._looked = True

    def notice(self, post: Json) -> None:
        is_a_note = post.get("metadata", {}).get("event_type") == NOTE_TYPE
        if is_a_note and post.get("bot_id") != self._api.identity["bot_id"]:
            self.bots |= {post.get("user", "")}

    def are_addressed(self, post: Json) -> bool:
        mentioned = any(mentions(post, bot) for bot in self.bots)
        return mentioned or post.get("parent_user_id") in self.bots


def mentions(post: Json, bot: str) -> bool:
    return any(f"<@{bot}{end}" in post.get("text", "") for end in ">|")
