"""The one way by which the owner's words get from Slack into the log."""

from msgspec.structs import replace

from actors.runtime.port import LogPort
from actors.runtime.site import Site
from adapters.chat.slack_api import Json, SlackApi
from adapters.chat.slack_markup import typed
from adapters.chat.slack_neighbours import Neighbours, mentions
from events.chat import MessageReceived
from projections.rules.replies import is_stop
from toolkit.secrets.redaction import REDACTED

SPOKEN = (None, "thread_broadcast", "file_share")  # An edit or a join is not a new order.
LEADING_WORDS_MAX = 3


class Intake:
    def __init__(self, site: Site, port: LogPort, api: SlackApi) -> None:
        self._site, self._port, self._api = site, port, api
        self.neighbours = Neighbours(api)

    def take(self, *posts: Json) -> None:
        """Store the messages among these posts that an owner wrote."""
        for post in posts:
            self.neighbours.notice(post)
        self.store(*filter(None, (self._if_ours(p) for p in posts if self._is_an_owners(p))))

    def _if_ours(self, post: Json) -> MessageReceived | None:
        """The post as a received message, unless it is meant for another project.

        In a channel that projects share, a mention or a thread says which one is meant.
        """
        message, bot = _received(post), self._api.identity["user_id"]
        if not self.neighbours.bots or mentions(post, bot):
            return message
        if self.neighbours.are_addressed(post):
            return None
        talk, thread = self._port.state.chat.talk, message.thread
        if thread in talk.subjects or thread in talk.unclear or post.get("parent_user_id") == bot:
            return message
        elsewhere = thread and thread not in talk.recent and not is_stop(message.text)
        return None if elsewhere else replace(message, unaddressed=True)

    def store(self, *messages: MessageReceived) -> None:
        """Append the messages that are new to the log.

        It takes no lock, since Slack waits only three seconds. The fold has the last word.
        """
        talk = self._port.state.chat.talk
        if fresh := [self._as_typed(message) for message in messages if talk.is_new(message)]:
            self._port.emit(*fresh)

    def _is_an_owners(self, post: Json) -> bool:
        by_an_owner = post.get("user") in self._api.access.owners and not post.get("bot_id")
        return by_an_owner and post.get("subtype") in SPOKEN

    def _as_typed(self, message: MessageReceived) -> MessageReceived:
        access, site = self._api.access, self._site
        text = typed(message.text, self._api.identity["user_id"])
        for token in (access.bot_token, access.app_token):
            text = text.replace(token, REDACTED)
        # What reaches an agent may come after a few words, as in `/automata answer R-001 TEXT`.
        for skipped in range(LEADING_WORDS_MAX + 1):
            site.conceal("".join(text.split(maxsplit=skipped)[-1:]))
        return replace(message, text=text)


def _received(post: Json) -> MessageReceived:
    ts, thread = post["ts"], post.get("thread_ts", "")
    if thread == ts:  # Once it has replies, a thread's first message is said to be in it.
        thread = ""
    return MessageReceived(ts, "message", post["user"], post.get("text", ""), ts, thread)
