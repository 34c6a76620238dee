"""Who may come in: this machine's browser, on this page, with the link's token."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, so that `ssh -L` works. Another name is a site that has pointed its DNS here.
LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?")
SECRET_BYTES = 24
HEADERS = {
    # With trusted types, a string can become markup only as a diff, which escapes all of it.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types diff"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class AccessControl:
    """Middleware that admits only requests with the link's token.

    The token is no cookie, because a cookie also goes to every other port of this host.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app, self.token = app, secrets.token_urlsafe(SECRET_BYTES)
        # A browser's arguments can be read by any process, so it is given what works only once.
        self.ticket = secrets.token_urlsafe(SECRET_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self._turn_away(Request(scope)) or self._app
        await app(scope, receive, send_with_headers)

    def _turn_away(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        if not LOOPBACK.fullmatch(host):
            return PlainTextResponse("The dashboard answers only at 127.0.0.1 or localhost.", 403)
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("The dashboard answers only its own page.", 403)
        if _equal(request.query_params.get("ticket", ""), self.ticket):
            self.ticket = secrets.token_urlsafe(SECRET_BYTES)
            return RedirectResponse(f"/?token={self.token}")
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if _equal(bearer or request.query_params.get("token", ""), self.token):
            return None
        if request.scope["path"].startswith("/static/"):  # The package's own files hold no data.
            return None
        return PlainTextResponse("Open the whole link that `automata ui` printed.", 403)


def _equal(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
