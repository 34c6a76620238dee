"""Trying a Slack set-up on the service itself, for `configure` and `doctor`."""

import queue
import threading
import time
import uuid
from collections.abc import Callable

from slack_sdk.socket_mode import SocketModeClient

from adapters.chat.access import ServiceError, SlackAccess
from adapters.chat.slack_api import QUIET, SHARED_APP, Json, SlackApi

HELLO_SECONDS = 10.0
ECHO_SECONDS = 3.0


def try_slack(access: SlackAccess, *, listen: bool) -> str:
    """Raises what is wrong, and returns what is doubtful. Do not `listen` beside a notifier."""
    api = SlackApi(access)
    api.call("auth.test")
    url = api.call("apps.connections.open", app_token=access.app_token)["url"]
    if not listen:
        _round_trip(api)
        return ""
    frames: queue.Queue[Json] = queue.Queue()
    socket = SocketModeClient(access.app_token, QUIET, api.client, auto_reconnect_enabled=False)
    # Nothing is acknowledged, so Slack sends again whatever this connection took from another.
    socket.message_listeners.append(lambda _, frame, __: frames.put(frame))
    socket.wss_uri = url
    try:
        socket.connect()
        hello = _first(frames, HELLO_SECONDS, lambda frame: frame.get("type") == "hello")
        if not hello:
            raise ServiceError("its WebSocket did not open. Is Socket Mode on?")
        if hello.get("num_connections", 1) > 1:
            raise ServiceError(SHARED_APP)
        ts = _round_trip(api)
        if _first(frames, ECHO_SECONDS, lambda frame: _event_of(frame).get("ts") == ts):
            return ""
        return "Slack sent no event for a new message. Check the app's event subscriptions."
    finally:
        threading.Thread(target=socket.close, daemon=True).start()  # It takes seconds.


def _round_trip(api: SlackApi) -> str:
    """Posting exactly once depends on reading a message's metadata back."""
    name = uuid.uuid4().hex
    ts = api.post(name, {"text": "Automata is trying this conversation."})
    if api.find(name, "", float(ts) - 1) != ts or api.find(name, ts, float(ts) - 1) != ts:
        raise ServiceError("a message's metadata did not come back, so a retry could post twice")
    api.edit(ts, {"text": "Automata can post, read and edit here."})
    return ts


def _event_of(frame: Json) -> Json:
    return dict(frame.get("payload", {}).get("event", {}))


def _first(frames: queue.Queue[Json], seconds: float, fits: Callable[[Json], bool]) -> Json | None:
    deadline = time.monotonic() + seconds
    try:
        while not fits(frame := frames.get(timeout=max(0, deadline - time.monotonic()))):
            pass
    except queue.Empty:
        return None
    return frame
