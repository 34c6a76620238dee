"""Hearing the owner in Slack: live over Socket Mode, and from the history after a gap."""

import re
import time

from msgspec.structs import replace
from slack_bolt import Ack, App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.authorization import AuthorizeResult

from actors.loop import Actor
from actors.notifier.access import ServiceError
from actors.notifier.courier import Courier
from actors.notifier.markup import typed
from actors.notifier.slack_api import QUIET, Json, SlackApi
from actors.notifier.slack_trial import SHARED_APP
from actors.redaction import REDACTED
from events.chat import ChatHealthChanged, MessageReceived

PING_SECONDS = 2
RECOUNT_SECONDS = 300
SWEEP_SECONDS = 300
SWEEP_SECONDS_WITHOUT_SOCKET = 30
SPOKEN = (None, "thread_broadcast", "file_share")  # An edit or a join is not a new order.


class SlackSweeper(Courier):
    """Slack gives up on an event after about five minutes; the history keeps it."""

    service, part = "slack", "catching up"

    def __init__(self, notifier: Actor, api: SlackApi) -> None:
        super().__init__(notifier)
        self._api = api
        self._swept, self._left = -float("inf"), list[str]()
        self.exclusive = False  # Whether every event should reach our socket.

    def sweep_soon(self) -> None:
        self._swept = -float("inf")
        self.retry_now()

    def step(self) -> bool:
        pause = SWEEP_SECONDS if self.exclusive else SWEEP_SECONDS_WITHOUT_SOCKET
        if not self._left and time.monotonic() > self._swept + pause:
            self._swept, self._left = time.monotonic(), self._watched()
        if not self._left:
            return False
        self._sweep(self._left[0])
        del self._left[0]
        return True

    def _watched(self) -> list[str]:
        """The channel, then its threads."""
        with self.view.lock:
            state, talk = self.state, self.state.chat.talk
            unsettled = state.live.keys() | state.requests.keys()
            threads = [ts for ts, subject in talk.subjects.items() if subject in unsettled]
            return list(dict.fromkeys(["", *threads, *reversed(talk.recent)]))

    def _sweep(self, thread: str) -> None:
        """A cursor is only a cache: without it more is read, and found to be known."""
        log, since = self.view.log, self.line.since
        cursors = log.key(f"chat:cursors:{self.line.conversation}")
        kept = log.ask("HGET", cursors, thread)
        oldest = max(float(kept or 0), since)
        messages = self._api.messages(thread, f"{oldest:.6f}")
        newer = sorted((m for m in messages if float(m["ts"]) > oldest), key=lambda m: m["ts"])
        self.store(*filter(None, map(self.spoken, newer)))
        if newer:
            log.ask("HSET", cursors, thread, newer[-1]["ts"])

    def spoken(self, event: Json) -> MessageReceived | None:
        user, ts = event.get("user"), event.get("ts", "")
        if user not in self._api.access.owners or event.get("bot_id"):
            return None
        if event.get("subtype") not in SPOKEN:
            return None
        thread = event.get("thread_ts", ts)
        return MessageReceived(
            ts, "message", user, event.get("text", ""), ts, thread * (thread != ts)
        )

    def store(self, *messages: MessageReceived) -> None:
        """It takes no lock, since Slack waits only three seconds. The fold has the last word."""
        access, site, fresh = self._api.access, self.notifier.site, []
        for message in filter(self.state.chat.talk.is_new, messages):
            text = typed(message.text, self._api.identity["user_id"])
            for token in (access.bot_token, access.app_token):
                text = text.replace(token, REDACTED)
            site.conceal(text)
            site.conceal(text.partition(" ")[2].strip())  # The goal in `add GOAL`.
            fresh.append(replace(message, text=text))
        if fresh:
            self.notifier.writer.commit(fresh)


class SlackListener(Courier):
    """Holds the socket, and reconnects it itself so that it knows why that fails."""

    service, part = "slack", "listening"

    def __init__(
        self, notifier: Actor, api: SlackApi, sweeper: SlackSweeper, poster: Courier
    ) -> None:
        super().__init__(notifier)
        self._api, self._sweeper, self._poster = api, sweeper, poster
        self._handler: SocketModeHandler | None = None
        self._crowded = self._renewing = False
        self._greeted = 0.0

    def step(self) -> bool:
        self._handler = self._handler or self._make_handler()
        socket = self._handler.client
        if self._crowded and time.monotonic() > self._greeted + RECOUNT_SECONDS:
            socket.disconnect()  # Only a new connection is told how many there are.
            self.dismissed.wait(PING_SECONDS)
            self._renewing, self._greeted = False, time.monotonic()
        session = socket.current_session
        # After a dropped connection the library would fail five pings before it gave up.
        if session and session.is_active() and not session.consecutive_check_state_error_count:
            self._report_crowding()
            return False
        self._sweeper.exclusive = False
        with socket.connect_operation_lock:  # It reconnects by itself when Slack asks it to.
            if socket.current_session is session:
                socket.disconnect()  # It spins on a dead socket.
                opened = self._api.call("apps.connections.open", app_token=socket.app_token)
                socket.wss_uri = opened["url"]
                socket.connect()
        if not socket.is_connected():
            raise ServiceError("Slack's WebSocket did not open")
        return False

    def close(self) -> None:
        if self._handler:
            self._handler.close()  # type: ignore[no-untyped-call]

    def _make_handler(self) -> SocketModeHandler:
        known = AuthorizeResult.from_auth_test_response(auth_test_response=self._api.identity)
        # By default Bolt acknowledges first, and a message is lost if its listener then dies.
        app = App(
            name="automata",
            client=self._api.client,
            logger=QUIET,
            authorize=lambda: known,
            process_before_response=True,
            token_verification_enabled=False,
        )
        app.event("message")(self._on_message)
        app.command(re.compile(""))(self._on_command)
        app.action(re.compile(""))(self._on_click)
        handler = SocketModeHandler(
            app,
            self._api.access.app_token,
            auto_reconnect_enabled=False,
            ping_interval=PING_SECONDS,
            receive_buffer_size=1 << 16,
            concurrency=1,
        )
        handler.client.message_listeners.append(self._on_frame)
        return handler

    def _on_frame(self, _: object, frame: Json, __: object) -> None:
        if frame.get("type") == "hello":
            # When a socket is replaced, Slack may still count our own old one.
            self._crowded = frame.get("num_connections", 1) > 1 + self._renewing
            self._renewing, self._greeted = True, time.monotonic()
            self._sweeper.exclusive = not self._crowded
            self._sweeper.sweep_soon()
            self._poster.retry_now()  # Slack is back.

    def _report_crowding(self) -> None:
        trouble = SHARED_APP if self._crowded else ""
        if bool(trouble) != ("sharing" in self.line.troubles):
            self.record(ChatHealthChanged(self.service, "sharing", trouble))

    def _on_message(self, event: Json) -> None:
        if event.get("channel") == self._api.channel and (message := self._sweeper.spoken(event)):
            self._sweeper.store(message)

    def _on_command(self, ack: Ack, command: Json) -> None:
        user, channel = command["user_id"], self._api.channel
        if user not in self._api.access.owners:
            ack("Only this workspace's owners can use Automata.")
            return
        if self._crowded and command.get("channel_id") != channel:
            ack(f"Two workspaces share this app, so nothing was done. This one is in <#{channel}>.")
            return
        key = f"command:{command['trigger_id']}"
        self._sweeper.store(MessageReceived(key, "command", user, command.get("text", "")))
        ack("" if command.get("channel_id") == channel else f"The answer is in <#{channel}>.")

    def _on_click(self, ack: Ack, body: Json, action: Json) -> None:
        conversation, _, subject = action.get("value", "").partition(" ")
        user, message = body["user"]["id"], body.get("message", {})
        if user in self._api.access.owners and conversation == self.line.conversation:
            key = f"button:{user}:{action['action_ts']}"
            thread = message.get("thread_ts") or message.get("ts", "")
            click = MessageReceived(key, "button", user, action["action_id"], "", thread, subject)
            self._sweeper.store(click)
        ack()
