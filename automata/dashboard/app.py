"""The dashboard's routes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from automata.dashboard.actions import Actions, AnyAction
from automata.dashboard.auth import AccessControl
from automata.dashboard.pages import Pages
from automata.failures import explain
from automata.history.record import Live, Record
from events.log.codec import map_text
from projections.text.formatting import printable
from toolkit.errors import SetupError

STATIC = Path(__file__).parent / "static"
BODY_BYTES_MAX = 4 << 20
REFUSALS = (SetupError, OSError, msgspec.DecodeError, UnicodeDecodeError)


def make_app(record: Record) -> AccessControl:
    pages = Pages(record)
    pages.pulse()  # A damaged file is refused here, before there is a link to open.
    actions = Actions(record.opened) if isinstance(record, Live) else None

    def route(path: str, answer: Callable[..., Any], *, timed: bool = False) -> Route:
        def endpoint(request: Request) -> Response:
            moment = {"at": _moment(request)} if timed else {}
            return _json(answer(**moment, **request.path_params))

        return Route(f"/api/{path}", endpoint)

    async def act(request: Request) -> Response:
        if not actions:
            raise SetupError("An exported log can only be read.")
        action = msgspec.json.decode(await _body(request), type=AnyAction)
        return _json(await run_in_threadpool(actions.perform, action))

    routes = [
        Route("/", lambda _: FileResponse(STATIC / "index.html")),
        Mount("/static", StaticFiles(directory=STATIC)),
        route("pulse", pages.pulse),
        route("overview", pages.overview, timed=True),
        route("trends", pages.trends, timed=True),
        route("missions", pages.missions, timed=True),
        route("missions/{name}", pages.mission, timed=True),
        route("output/{seq:int}", pages.output),
        route("change/{before}/{after}", pages.changes.files),
        route("change/{before}/{after}/{index:int}", pages.changes.patch),
        route(
            "change/{before}/{after}/{index:int}/whole", partial(pages.changes.patch, whole=True)
        ),
        Route("/api/act", act, methods=["POST"]),
    ]
    return AccessControl(
        Starlette(routes=routes, exception_handlers=dict.fromkeys(REFUSALS, _refuse))
    )


def _moment(request: Request) -> int | None:
    given = request.query_params.get("at")
    if given is not None and not (given.isdecimal() and len(given) < 16):
        raise SetupError("`at` must be an event's number.")
    return None if given is None else int(given)


async def _body(request: Request) -> bytearray:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > BODY_BYTES_MAX:
            raise SetupError(
                f"The text is over {BODY_BYTES_MAX >> 20} MB. Refer to a file instead."
            )
    return body


def _json(value: Any) -> Response:
    return Response(msgspec.json.encode(map_text(value, _shown)), media_type="application/json")


def _refuse(_: Request, error: Exception) -> Response:
    why = explain(error) if isinstance(error, OSError) else str(error)
    return PlainTextResponse(_shown(why), 400)


def _shown(text: str) -> str:
    """The text as the page may show it.

    A control character is spelt out: a diff, or a call to approve, must read as it will run.

    So is a byte of a folder's name that is not UTF-8, which JSON cannot carry.
    """
    return printable(text.replace("\r\n", "\n")).encode(errors="backslashreplace").decode()
