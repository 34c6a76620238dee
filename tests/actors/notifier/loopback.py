"""Slack (Web API and Socket Mode) and Telegram on loopback, with their documented limits."""

import base64
import contextlib
import hashlib
import json
import math
import socket
import struct
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

BOT_TOKEN, APP_TOKEN = "xoxb-loopback-bot", "xapp-1-A0LOOP-loopback"
TELEGRAM_TOKEN = "1234:loopback-telegram"
OWNER, STRANGER, BOT, CHANNEL, DM = "U0OWNER", "U0OTHER", "U0BOT", "C0WORK", "D0OWNER"
RETRIES = (1.0, 2.0, 3.0)  # Slack's are after the 3 s for an answer, 1 min and 5 min.
PAGE = 50


class HangUpError(Exception):
    """Raised by a test's `on_step`: the connection is dropped there."""


class RefusalError(Exception):
    pass


class Services(ThreadingHTTPServer):
    """`on_step(name)` is called at each point where a test may want something to go wrong."""

    def __init__(self, posts_a_second=1.0, burst=10):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.messages, self.calls, self.alerts, self.violations = [], [], [], []
        self.sockets, self.acks, self.tickets = [], {}, set()
        self.on_step = lambda _: None
        self.down, self.keeps_metadata, self.throttled = False, True, 0
        self.telegram_throttles = 0
        self.refusal = lambda _: None  # An error code for a post, an edit or an alert.
        self.lock, self._closed = threading.RLock(), threading.Event()
        self._rate, self._burst, self._tokens = posts_a_second, burst, burst
        self._filled, self._not_before, self._last_ts = time.monotonic(), 0, 0
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self._closed.set()
        self.drop_sockets()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients are killed on purpose."""

    def slack_environment(self):
        return {
            "AUTOMATA_SLACK_API_URL": f"{self.url}/api/",
            "SLACK_BOT_TOKEN": BOT_TOKEN,
            "SLACK_APP_TOKEN": APP_TOKEN,
            "AUTOMATA_SLACK_OWNERS": OWNER,
            "AUTOMATA_SLACK_CHANNEL": CHANNEL,
        }

    def telegram_environment(self):
        return {
            "AUTOMATA_TELEGRAM_API_URL": self.url,
            "TELEGRAM_BOT_TOKEN": TELEGRAM_TOKEN,
            "TELEGRAM_CHAT_ID": "4242",
        }

    # What people do

    def write(self, text, thread=None, user=OWNER, channel=CHANNEL, *, deliver=True, **more):
        message = self._store({"user": user, "text": text, "channel": channel, **more}, thread)
        if deliver:
            self.publish(message)
        return message

    def publish(self, message, retries=RETRIES):
        payload = {"type": "event_callback", "team_id": "T0", "event": dict(message)}
        return self._deliver("events_api", payload | {"event_id": uuid.uuid4().hex}, retries)

    def command(self, text, user=OWNER, name="/automata", channel=CHANNEL):
        payload = {"command": name, "text": text, "user_id": user, "channel_id": channel}
        return self._deliver("slash_commands", payload | {"trigger_id": uuid.uuid4().hex}, ())

    def press(self, message, label, user=OWNER):
        button = next(b for b in buttons_of(message) if b["text"]["text"] == label)
        payload = {
            "type": "block_actions",
            "user": {"id": user},
            "team": {"id": "T0"},
            "channel": {"id": message["channel"]},
            "message": message,
            "actions": [button | {"action_ts": self._next_ts(), "block_id": "b"}],
        }
        return self._deliver("interactive", payload, ())

    def posts(self, holding=""):
        return [m for m in list(self.messages) if "bot_id" in m and holding in m["text"]]

    def drop_sockets(self):
        for connection in list(self.sockets):
            with contextlib.suppress(OSError):
                connection.connection.shutdown(socket.SHUT_RDWR)

    # Socket Mode

    def _deliver(self, kind, payload, retries, attempt=0):
        name = uuid.uuid4().hex
        envelope = {"envelope_id": name, "type": kind, "payload": payload, "retry_attempt": attempt}
        for connection in self.sockets[-1:]:
            connection.send_json(envelope)
            self.on_step("event sent" if "bot_id" not in payload.get("event", {}) else "echo")

        def again():
            if not self._closed.wait(retries[0]) and name not in self.acks:
                self._deliver(kind, payload, retries[1:], attempt + 1)

        if retries:
            threading.Thread(target=again, daemon=True).start()
        return name

    # The Web API

    def _next_ts(self):
        with self.lock:
            self._last_ts = max(self._last_ts + 1, time.time_ns() // 1000)
            return f"{self._last_ts // 10**6}.{self._last_ts % 10**6:06}"

    def _store(self, message, thread):
        with self.lock:
            message |= {"type": "message", "ts": self._next_ts()}
            message |= {"thread_ts": thread} if thread else {}
            if parent := next((m for m in self.messages if m["ts"] == thread), None):
                message["parent_user_id"] = parent["user"]
            self.messages.append(message)
        return message

    def seconds_to_wait(self):
        with self.lock:
            now = time.monotonic()
            if now < self._not_before - 0.05:
                self.violations.append("posted before Retry-After had passed")
            self._tokens = min(self._burst, self._tokens + (now - self._filled) * self._rate)
            self._filled = now
            if self._tokens >= 1:
                self._tokens -= 1
                return 0
            self.throttled += 1
            self._not_before = now + (seconds := math.ceil(1 / self._rate))
            return seconds

    def forgive(self):
        """A new process cannot know what its predecessor was told."""
        self._not_before = 0

    def auth_test(self, _):
        return {"user_id": BOT, "bot_id": "B0", "team_id": "T0", "team": "Loopback", "url": "/"}

    def apps_connections_open(self, _):
        self.tickets.add(ticket := uuid.uuid4().hex)
        return {"url": f"ws://127.0.0.1:{self.server_port}/link?{ticket}"}

    def conversations_open(self, asked):
        if asked["users"] != OWNER:
            raise RefusalError("user_not_found")
        return {"channel": {"id": DM}}

    def chat_postMessage(self, asked):  # noqa: N802
        self._check(asked)
        if asked.get("thread_ts") not in (None, *(m["ts"] for m in list(self.messages))):
            raise RefusalError("thread_not_found")
        self.on_step("post arrived")
        kept = ("text", "blocks", "channel", *["metadata"] * self.keeps_metadata)
        fields = {key: asked[key] for key in kept if key in asked}
        message = self._store(fields | {"user": BOT, "bot_id": "B0"}, asked.get("thread_ts"))
        self.publish(message, retries=())
        self.on_step("post stored")
        return {"ts": message["ts"], "channel": asked["channel"]}

    def chat_update(self, asked):
        self._check(asked)
        for message in self.posts():
            if message["ts"] == asked["ts"]:
                message.update({key: asked[key] for key in ("text", "blocks") if key in asked})
                self.on_step("edit stored")
                return {"ts": asked["ts"]}
        raise RefusalError("message_not_found")

    def _check(self, asked):
        if asked["channel"] not in (CHANNEL, DM):
            raise RefusalError("not_in_channel")
        if asked.get("unfurl_links") is not False or asked.get("unfurl_media") is not False:
            self.violations.append("a link could unfurl")
        if code := self.refusal(asked):
            raise RefusalError(code)
        if code := why_too_big(asked):
            self.violations.append(code)
            raise RefusalError(code)

    def conversations_history(self, asked):
        return self._page(asked, [m for m in self.messages[::-1] if "thread_ts" not in m])

    def conversations_replies(self, asked):
        thread = [m for m in list(self.messages) if asked["ts"] in (m["ts"], m.get("thread_ts"))]
        if not thread:
            raise RefusalError("thread_not_found")
        return self._page(asked, thread)

    def _page(self, asked, messages):
        self.on_step("history read")
        hidden = {"channel"} | ({"metadata"} if asked.get("include_all_metadata") != "1" else set())
        found = [
            {key: value for key, value in dict(m).items() if key not in hidden}
            for m in messages
            if m["channel"] == asked["channel"]
            if float(m["ts"]) > float(asked.get("oldest", 0)) or m["ts"] == asked.get("ts")
        ]
        start = int(asked.get("cursor", 0))
        cursor = str(start + PAGE) if start + PAGE < len(found) else ""
        page = found[start : start + PAGE]
        return {"messages": page, "response_metadata": {"next_cursor": cursor}}


def buttons_of(message):
    rows = (block for block in message.get("blocks", ()) if block["type"] == "actions")
    return [button for row in rows for button in row["elements"]]


def why_too_big(content):
    blocks = content.get("blocks", [])
    sections = [block["text"]["text"] for block in blocks if block["type"] == "section"]
    if len(content["text"].encode()) > 4000:
        return "msg_too_long"
    if len(blocks) > 50 or not all(0 < len(text) <= 3000 for text in sections):
        return "invalid_blocks"
    if any(len(b["text"]["text"]) > 75 or len(b["value"]) > 2000 for b in buttons_of(content)):
        return "invalid_blocks"
    return "msg_blocks_too_long" if sum(map(len, sections)) > 12000 else None


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        url, is_json = urlsplit(self.path), "json" in self.headers.get("Content-Type", "")
        asked = dict(parse_qsl(url.query)) | (
            json.loads(body) if is_json else dict(parse_qsl(body))
        )
        prefix, _, method = url.path.rpartition("/")
        with contextlib.suppress(HangUpError):
            if self.server.down:
                self._respond(503, b"<html>Service Unavailable</html>")
            elif prefix == "/api":
                self._slack(method, asked)
            else:
                self._telegram(prefix, method, asked)

    def _respond(self, status, body, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(data), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)

    def _slack(self, method, asked):
        server = self.server
        server.calls.append(method)
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        if self.headers["Authorization"] != f"Bearer {token}":
            self._respond(200, {"ok": False, "error": "invalid_auth"})
        elif method == "chat.postMessage" and (seconds := server.seconds_to_wait()):
            self._respond(429, {"ok": False, "error": "ratelimited"}, Retry_After=seconds)
        else:
            try:
                self._respond(200, {"ok": True} | getattr(server, method.replace(".", "_"))(asked))
            except RefusalError as refusal:
                self._respond(200, {"ok": False, "error": str(refusal)})
            if method == "chat.postMessage":
                server.on_step("post answered")

    def _telegram(self, prefix, method, asked):
        if prefix != f"/bot{TELEGRAM_TOKEN}":
            self._respond(401, {"ok": False, "description": "Unauthorized"})
        elif len(asked.get("text", "").encode("utf-16-le")) > 2 * 4096:
            self._respond(400, {"ok": False, "description": "Bad Request: message is too long"})
        elif why := self.server.refusal(asked):
            self._respond(400, {"ok": False, "description": f"Bad Request: {why}"})
        elif self.server.telegram_throttles:
            self.server.telegram_throttles -= 1
            self._respond(429, {"ok": False, "parameters": {"retry_after": 1}})
        else:
            self.server.alerts += [asked] * (method == "sendMessage")
            self._respond(200, {"ok": True, "result": {}})

    def do_GET(self):
        server, ticket = self.server, urlsplit(self.path).query
        if server.down or ticket not in server.tickets:
            self._respond(403, b"")
            return
        server.tickets.remove(ticket)
        key = self.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
        self._respond(101, b"", Upgrade="websocket", Sec_WebSocket_Accept=accept)
        self._sending = threading.Lock()
        self.send_json({"type": "hello", "num_connections": len(server.sockets) + 1})
        server.sockets.append(self)
        try:
            with contextlib.suppress(OSError, struct.error, HangUpError):
                while True:
                    self._receive()
        finally:
            server.sockets.remove(self)

    def _receive(self):
        first, second = struct.unpack("BB", self.rfile.read(2))
        size = second & 127
        if size >= 126:
            size = int.from_bytes(self.rfile.read(2 if size == 126 else 8))
        mask = self.rfile.read(4)
        data = bytes(byte ^ mask[n % 4] for n, byte in enumerate(self.rfile.read(size)))
        if first & 15 == 9:
            self._send(10, data)
        elif first & 15 == 1:
            self.server.on_step("ack on its way")
            ack = json.loads(data)
            self.server.acks[ack["envelope_id"]] = ack.get("payload")
            self.server.on_step("ack arrived")

    def send_json(self, value):
        self._send(1, json.dumps(value).encode())

    def _send(self, opcode, data):
        size = bytes([len(data)]) if len(data) < 126 else struct.pack("!BH", 126, len(data))
        with self._sending, contextlib.suppress(OSError, ValueError):
            self.wfile.write(bytes([128 | opcode]) + size + data)
