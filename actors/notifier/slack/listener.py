"""The Socket Mode listener, which receives the owner's messages as they are sent."""

import re
import time
from contextlib import suppress

from slack_bolt import Ack, App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.authorization import AuthorizeResult

from actors.notifier.service_thread import ServiceThread
from actors.notifier.slack.history_poller import HistoryPoller
from actors.runtime.port import LogPort
from actors.runtime.site import Site
from adapters.chat.access import ServiceError
from adapters.chat.slack_api import QUIET, SHARED_APP, Json, SlackApi
from events.chat import SHARED_COMMAND, ChatHealthChanged, MessageReceived

PING_SECONDS = 2
RECOUNT_SECONDS = 300
ANY_NAME = re.compile("")
AMBIGUOUS = (
    f"Nothing was done. Slack gives {SHARED_COMMAND} to the newest app that has it, so it counts "
    "only in that project's own conversation, and this one's is <#{channel}>. To stop a project, "
    'write "pause" in its conversation. `automata configure --slack-manifest` prints a manifest '
    "that gives a project its own command."
)


class SlackListener(ServiceThread):
    """Holds the socket, and reconnects it itself so that it knows why that fails."""

    service, part = "slack", "listening"

    def __init__(
        self,
        site: Site,
        port: LogPort,
        api: SlackApi,
        poller: HistoryPoller,
        poster: ServiceThread,
    ) -> None:
        super().__init__(site, port)
        self._api, self._poller, self._poster = api, poller, poster
        self._intake = poller.intake
        self._handler: SocketModeHandler | None = None
        self._crowded = False  # Something else is connected with this app.
        self._renewing = False  # Slack may still count our own old socket.
        self._counted_at = 0.0

    def step(self) -> bool:
        self._handler = self._handler or self._make_handler()
        socket = self._handler.client
        if self._crowded and time.monotonic() > self._counted_at + RECOUNT_SECONDS:
            socket.disconnect()  # Only a new connection is told how many there are.
            self.dismissed.wait(PING_SECONDS)
            self._renewing, self._counted_at = False, time.monotonic()
        session = socket.current_session
        # After a dropped connection the library would fail five pings before it gave up.
        if session and session.is_active() and not session.consecutive_check_state_error_count:
            self._report_crowding()
            return False
        self._poller.socket_hears_all = False
        with suppress(ServiceError):  # The poller tries again, and reports it.
            self._intake.neighbours.look()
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
        app.command(ANY_NAME)(self._on_command)
        app.action(ANY_NAME)(self._on_click)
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
            ours = 2 if self._renewing else 1
            self._crowded = frame.get("num_connections", 1) > ours
            self._renewing, self._counted_at = True, time.monotonic()
            self._poller.socket_hears_all = not self._crowded
            self._poller.sweep_soon()
            self._poster.retry_now()  # Slack is back.

    def _report_crowding(self) -> None:
        trouble = SHARED_APP if self._crowded else ""
        if bool(trouble) != ("sharing" in self.line.troubles):
            self.record(ChatHealthChanged(self.service, "sharing", trouble))

    def _on_message(self, event: Json) -> None:
        if event.get("channel") == self._api.channel:
            self._intake.take(event)

    def _on_command(self, ack: Ack, command: Json) -> None:
        user, channel = command["user_id"], self._api.channel
        if user not in self._api.access.owners:
            ack("Only this workspace's owners can use Automata.")
            return
        if self._crowded and command.get("channel_id") != channel:
            ack(f"Two workspaces share this app, so nothing was done. This one is in <#{channel}>.")
            return
        name, text = command["command"], command.get("text", "")
        surely_ours = command.get("channel_id") == channel and not self._intake.neighbours.bots
        if name == SHARED_COMMAND and not surely_ours:
            ack(AMBIGUOUS.format(channel=channel))
            return
        key = f"command:{command['trigger_id']}"
        self._intake.store(MessageReceived(key, "command", user, text, command=name))
        ack("" if command.get("channel_id") == channel else f"The answer is in <#{channel}>.")

    def _on_click(self, ack: Ack, body: Json, action: Json) -> None:
        conversation, _, subject = action.get("value", "").partition(" ")
        user, message = body["user"]["id"], body.get("message", {})
        if user in self._api.access.owners and conversation == self.line.conversation:
            key, label = f"button:{user}:{action['action_ts']}", action["action_id"]
            thread = message.get("thread_ts") or message.get("ts", "")
            click = MessageReceived(key, "button", user, label, thread=thread, subject=subject)
            self._intake.store(click)
        ack()
