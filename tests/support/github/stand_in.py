"""A stand-in for GitHub's REST API, for the real `gh`, beside a real bare remote.

Every request and reply is held against GitHub's OpenAPI description. `gh` gets a configuration
folder of its own, which sends all of its requests to a local socket whatever their host.
"""

import hashlib
import json
import re
import shutil
import socketserver
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import pytest

from tests.support.github import description as spec
from tests.support.github import graphql
from tests.support.github.hub import Hub
from tests.support.github.routes import ROUTES

TOKEN = "dummy-token-of-the-stand-in"


class StandIn(Hub):
    def __init__(self, folder, host):
        super().__init__(folder / "remote.git", host)
        self.config = folder / "gh"
        self.env = {"GH_CONFIG_DIR": str(self.config)}
        self.lock = threading.RLock()
        self.requests = []  # Method, path and status.
        self.faults = []  # Against the description.
        self.expired = False
        self.has_graphql = True
        self.limit = self.remaining = 5000
        self.reset = int(time.time()) + 3600
        self.page_size = 100
        self._mishaps, self._valid = [], {}

    def log_in(self):
        login = f"{self.host}:\n    user: {self.login}\n    oauth_token: {TOKEN}\n"
        (self.config / "hosts.yml").write_text(login)

    def log_out(self):
        (self.config / "hosts.yml").unlink()

    def adopt(self, project):
        """Make it the origin of a `Project`, under its real address, and push `main` there."""
        project.env |= self.env
        project.git("remote", "add", "origin", f"{self.page}.git")
        project.git("config", f"url.{self.bare}.insteadOf", f"{self.page}.git")
        project.git("push", "--quiet", "--set-upstream", "origin", "main")
        return self

    def once(self, method, path_end, mishap):
        """The next such request is "lost" after it was carried out, "throttled" or "broken".

        A function is called at the same point as the loss, and then the reply is lost too.
        """
        self._mishaps.append((method, path_end, mishap))

    def answer(self, method, target, headers, body):
        """The status, headers and body, or None for a reply that is lost."""
        url = urlsplit(target)
        path, query = unquote(url.path).removeprefix("/api/v3"), dict(parse_qsl(url.query))
        if path.startswith("/logs/"):
            return 200, {"Content-Type": "text/plain"}, self.logs[int(path[6:])].encode()
        due = next((m for m in self._mishaps if m[0] == method and path.endswith(m[1])), None)
        mishap = self._mishaps.pop(self._mishaps.index(due))[2] if due else None
        if time.time() >= self.reset:
            self.remaining, self.reset = self.limit, int(time.time()) + 3600
        status, extra, data = self._refusal(headers, mishap) or self._serve(
            method, path, query, body
        )
        if method == "GET" and status == 200:
            extra["ETag"] = f'W/"{hashlib.sha256(data).hexdigest()}"'
            if headers.get("If-None-Match") == extra["ETag"]:
                status, data = 304, b""
        self.remaining -= bool(self.remaining) and status != 304
        self.requests.append((method, path, status))
        if callable(mishap):
            mishap()
        limits = {"Limit": self.limit, "Remaining": self.remaining, "Reset": self.reset}
        extra |= {f"X-RateLimit-{name}": str(value) for name, value in limits.items()}
        extra |= {"Content-Type": "application/json; charset=utf-8"} if data else {}
        return None if mishap == "lost" or callable(mishap) else (status, extra, data)

    def _refusal(self, headers, mishap):
        if self.expired or not headers.get("Authorization", "").endswith(TOKEN):
            return self._error(401, "Bad credentials")
        if not self.remaining:
            return self._error(403, "API rate limit exceeded")
        if mishap == "throttled":
            return self._error(403, "You have exceeded a secondary rate limit", {"Retry-After": 1})
        return self._error(502, "Server Error") if mishap == "broken" else None

    def _error(self, status, message, extra=None):
        error = {"message": message, "status": str(status)}
        self.faults += spec.faults(error, {"$ref": "#/components/schemas/basic-error"})
        return status, extra or {}, json.dumps(error).encode()

    def _serve(self, method, path, query, body):
        if (method, path.removeprefix("/api")) == ("POST", "/graphql"):
            if not self.has_graphql:
                return self._error(404, "Not Found")
            return 200, {}, json.dumps(graphql.answer(self, **body)).encode()
        for (verb, template), handler in ROUTES.items():
            pattern = re.sub(r"{\w+}", "([^/]+)", template.replace("{ref}", "(.+)"))
            if verb == method and (found := re.fullmatch(pattern, path)):
                operation = spec.description()["paths"][template][method.lower()]
                self.faults += spec.request_faults(operation, query, body)
                if found.groups()[:2] == (self.owner, self.name):
                    with suppress(KeyError):
                        status, value = handler(self, query, body, *found.groups()[2:])
                        return self._reply(operation, status, value, path, query)
                return self._error(404, "Not Found")
        self.faults.append(f"no operation {method} {path}")
        return self._error(404, "Not Found")

    def _reply(self, operation, status, value, path, query):
        if status == 403:
            return self._error(status, value["message"])
        if status == 302:
            return status, {"Location": f"http://logs.localhost{value}"}, b""
        value, extra = self._paged(value, path, query)
        key = json.dumps([operation["operationId"], status, value])
        if key not in self._valid:
            schema = spec.body_schema(operation["responses"][str(status)])
            whole = spec.completed(value, schema)
            self.faults += spec.faults(whole, schema)
            self._valid[key] = json.dumps(whole).encode()
        return status, extra, self._valid[key]

    def _paged(self, value, path, query):
        inner = next((name for name in ("check_runs", "statuses") if name in value), None)
        items = value[inner] if inner else value
        if not isinstance(items, list):
            return value, {}
        size, page = min(int(query.get("per_page", 30)), self.page_size), int(query.get("page", 1))
        shown = items[(page - 1) * size : page * size]
        following = f"https://{self.host}{path}?{urlencode(query | {'page': page + 1})}"
        extra = {"Link": f'<{following}>; rel="next"'} if len(items) > page * size else {}
        return value | {inner: shown} if inner else shown, extra


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        hub, data = self.server.hub, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with hub.lock:
            try:
                answer = hub.answer(self.command, self.path, self.headers, json.loads(data or "{}"))
            except Exception as error:
                hub.faults.append(f"{self.command} {self.path}: {error!r}")
                raise
        if not answer:
            return
        status, headers, body = answer
        with suppress(OSError):  # Its client may have been killed.
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = respond  # noqa: N815

    def log_message(self, *_):
        pass


@contextmanager
def stand_in(folder, host="github.com"):
    """With the host github.localhost, which gh reaches without TLS, it listens on a TCP port."""
    if not shutil.which("gh"):
        pytest.skip("gh is not on PATH")
    hub = StandIn(folder, host)
    hub.config.mkdir()
    hub.log_in()
    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # A socket's path has a limit.
        if host == "github.localhost":
            server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
            proxy = f"http://127.0.0.1:{server.server_port}"
            hub.env |= {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": "127.0.0.1"}
        else:
            server = socketserver.ThreadingUnixStreamServer(str(Path(short) / "api"), Handler)
            (hub.config / "config.yml").write_text(f"http_unix_socket: {short}/api\n")
        server.hub, server.daemon_threads = hub, True
        with server:
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            try:
                yield hub
            finally:
                server.shutdown()
    assert not hub.faults, hub.faults
