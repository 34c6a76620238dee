"""GitHub's API through `gh api`, which holds the login. Automata never sees the token."""

import hashlib
import re
import subprocess
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec
from msgspec import Struct

from adapters.github.errors import (
    NoGhError,
    NoLoginError,
    NoReplyError,
    RateLimitedError,
    RefusedError,
)
from toolkit.files import write_whole

T = TypeVar("T")
TIMEOUT_SECONDS = 60
PAGE_SIZE = 100
# GitHub's secondary limits are 900 points a minute (a read is 1, a write 5) and 80 new items.
READS_A_MINUTE, WRITES_A_MINUTE = 550, 60
RESERVE = 0.05  # Of the hourly limit, which is the user's own too.
UNSTATED_WAIT_SECONDS = 60
CACHE_SECONDS = 14 * 86400
NEEDS_LOGIN = 4  # gh's exit code.
UNATTENDED = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
FOR_A_TERMINAL = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG")
GRAPHQL = "graphql"
RAW = "--allow-escape-sequences"  # A new gh needs it for a coloured log, and an old one lacks it.
NEXT_PAGE = re.compile(r'<([^>]+)>;\s*rel="next"')


class HttpResponse(Struct):
    status: int
    headers: dict[str, str]  # By their names in lower case.
    body: bytes


class _Complaint(Struct):
    message: str = ""
    errors: list[dict[str, Any] | str] = []


class _Fault(Struct):
    message: str = ""
    type: str = ""


class _Answer(Struct):
    data: dict[str, Any] | None = None
    errors: list[_Fault] = []


class Client:
    """One host's API. With a `cache` folder, every read is conditional, also after a restart."""

    def __init__(self, host: str, environment: Mapping[str, str], cache: Path | None = None):
        self.host, self._cache = host, cache
        kept = {name: value for name, value in environment.items() if name not in FOR_A_TERMINAL}
        self._environment = kept | UNATTENDED | {"GH_HOST": host}
        self._reads: deque[float] = deque(maxlen=READS_A_MINUTE)
        self._writes: deque[float] = deque(maxlen=WRITES_A_MINUTE)
        self._limited_until = self._reserved_until = 0.0
        self._logged_in = False
        self.counted = 0  # Requests that GitHub has taken from the hourly limit.
        for file in cache.glob("*") if cache else ():
            with suppress(FileNotFoundError):
                if file.stat().st_mtime < time.time() - CACHE_SECONDS:
                    file.unlink()

    def get(self, path: str, kind: type[T], **query: str | int) -> T:
        return _decoded(self._read(path, query), kind)

    def pages(self, path: str, kind: type[T], **query: str | int) -> Iterator[T]:
        query = {**query, "per_page": PAGE_SIZE}
        while True:
            reply = self._read(path, query)
            yield _decoded(reply, kind)
            if not (link := NEXT_PAGE.search(reply.headers.get("link", ""))):
                return
            # Only the query, so that no reply can send the login to another address.
            query = {**query, **dict(parse_qsl(urlsplit(link[1]).query))}

    def all(self, path: str, kind: type[T], **query: str | int) -> list[T]:
        pages = self.pages(path, list[kind], **query)  # type: ignore[valid-type]
        return [item for page in pages for item in page]

    def text(self, path: str) -> str:
        return self._request("GET", path).body.decode(errors="replace")

    def send(self, method: str, path: str, kind: type[T], **fields: object) -> T:
        """After a `NoReplyError`, look whether it happened before sending it again."""
        return _decoded(self._request(method, path, body=msgspec.json.encode(fields)), kind)

    def query(self, text: str, kind: type[T], **variables: object) -> T:
        """A GraphQL query, which fails with status 200. What it does not find is null."""
        body = msgspec.json.encode({"query": text, "variables": variables})
        reply = self._request("POST", GRAPHQL, body=body)
        answer = _decoded(reply, _Answer)
        for fault in answer.errors:
            if fault.type.startswith("RATE_LIMIT"):
                raise self._failure(HttpResponse(429, reply.headers, b""), "a query")
            if fault.type != "NOT_FOUND":
                raise RefusedError(reply.status, "a query", fault.message[:500])
        return _decoded(HttpResponse(reply.status, {}, msgspec.json.encode(answer.data)), kind)

    def _read(self, path: str, query: Mapping[str, str | int]) -> HttpResponse:
        target = f"{path}?{urlencode(query)}" if query else path
        if not self._cache:
            return self._request("GET", target)
        file = self._cache / hashlib.sha256(f"{self.host}/{target}".encode()).hexdigest()[:32]
        known = None
        with suppress(OSError, msgspec.MsgspecError):
            known = msgspec.msgpack.decode(file.read_bytes(), type=HttpResponse)
        # An ETag covers one page, so it cannot say that a full last page is still the last.
        usable = known and ("link" in known.headers or not _is_full(known))
        reply = self._request("GET", target, etag=known.headers["etag"] if known and usable else "")
        if known and reply.status == 304:
            file.touch()
            return known
        if "etag" in reply.headers:
            kept = {"etag": reply.headers["etag"]}
            if NEXT_PAGE.search(link := reply.headers.get("link", "")):
                kept["link"] = link
            write_whole(file, msgspec.msgpack.encode(HttpResponse(reply.status, kept, reply.body)))
        return reply

    def _request(
        self, method: str, target: str, *, body: bytes = b"", etag: str = ""
    ) -> HttpResponse:
        self._keep_pace(is_write=bool(body) and target != GRAPHQL)
        self._require_login()
        argv = ["api", "--include", "--method", method]
        argv += ["--header", "Accept: application/vnd.github+json"]
        argv += ["--header", f"If-None-Match: {etag}"] if etag else []
        with NamedTemporaryFile(buffering=0) as file:  # From a pipe, gh would send no length.
            file.write(body)
            done = self._gh(*argv, *(["--input", file.name] if body else []), target)
        if done.returncode and not body and RAW.encode() in done.stderr:
            done = self._gh(*argv, RAW, target)
        reply = _parsed(done.stdout)
        if not reply or (done.returncode and reply.status < 300 and target != GRAPHQL):
            said = done.stderr.decode(errors="replace").strip().partition("\n")[0][:300]
            raise NoReplyError(f"No answer came from {self.host}: {said}")
        self._note_limits(reply)
        self.counted += reply.status != 304
        if reply.status >= 400:
            raise self._failure(reply, f"{method} {target.partition('?')[0]}")
        return reply

    def _require_login(self) -> None:
        """Without one, `gh api` would ask as nobody, which works for reading a public project."""
        if not self._logged_in:
            done = self._gh("auth", "token", "--hostname", self.host, output=subprocess.DEVNULL)
            if done.returncode and b"unknown" not in done.stderr:  # An old gh lacks the command.
                raise NoLoginError(self.host, expired=False)
            self._logged_in = True

    def _gh(self, *argv: str, output: int = subprocess.PIPE) -> subprocess.CompletedProcess[bytes]:
        try:
            done = subprocess.run(
                ["gh", *argv],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
                env=self._environment,
                timeout=TIMEOUT_SECONDS,
                start_new_session=True,
            )
        except FileNotFoundError as error:
            raise NoGhError from error
        except subprocess.TimeoutExpired as error:
            raise NoReplyError(f"{self.host} gave no answer in {TIMEOUT_SECONDS} s.") from error
        if done.returncode < 0:
            raise NoReplyError(f"gh was ended by signal {-done.returncode}.")
        if done.returncode == NEEDS_LOGIN:
            raise NoLoginError(self.host, expired=False)
        return done

    def _keep_pace(self, *, is_write: bool) -> None:
        until = self._limited_until if is_write else max(self._limited_until, self._reserved_until)
        if until > time.time():
            raise RateLimitedError(until - time.time())
        made = self._writes if is_write else self._reads
        if len(made) == made.maxlen:
            time.sleep(max(made[0] + 60 - time.monotonic(), 0))
        made.append(time.monotonic())

    def _note_limits(self, reply: HttpResponse) -> None:
        limit, left, reset = (
            reply.headers.get(f"x-ratelimit-{name}", "") for name in ("limit", "remaining", "reset")
        )
        if limit.isdigit() and left.isdigit() and reset.isdigit():
            self._reserved_until = float(reset) if int(left) < int(limit) * RESERVE else 0.0

    def _failure(self, reply: HttpResponse, request: str) -> Exception:
        message, headers = _message(reply), reply.headers
        if reply.status == 401:
            return NoLoginError(self.host, expired=True)
        if reply.status >= 500:
            return NoReplyError(f"{self.host} failed on {request} (HTTP {reply.status}).")
        if reply.status == 422 and "too quickly" in message:  # The limit on new items.
            return RateLimitedError(UNSTATED_WAIT_SECONDS)
        if reply.status in (403, 429):
            seconds = None
            if headers.get("retry-after", "").isdigit():
                seconds = float(headers["retry-after"])
            elif headers.get("x-ratelimit-remaining") == "0":
                seconds = float(headers.get("x-ratelimit-reset", 0)) - time.time()
            elif reply.status == 429 or "rate limit" in message.lower():
                seconds = UNSTATED_WAIT_SECONDS
            if seconds is not None:
                self._limited_until = time.time() + max(seconds, 1)
                return RateLimitedError(max(seconds, 1))
        return RefusedError(reply.status, request, message)


def _parsed(output: bytes) -> HttpResponse | None:
    """What `gh api --include` printed."""
    head, _, body = output.partition(b"\r\n\r\n")
    first, *lines = head.decode(errors="replace").splitlines() or [""]
    if not (status := re.match(r"HTTP/\S+ (\d{3})", first)):
        return None
    fields = (line.partition(":") for line in lines)
    return HttpResponse(
        int(status[1]), {name.lower(): value.strip() for name, _, value in fields}, body
    )


def _decoded(reply: HttpResponse, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(reply.body, type=kind)
    except msgspec.MsgspecError as error:
        raise NoReplyError(f"GitHub's answer could not be read: {error}") from error


def _is_full(page: HttpResponse) -> bool:
    """Whether it is a page with no room for another item. A list may lie inside an object."""
    with suppress(msgspec.MsgspecError):
        value = msgspec.json.decode(page.body)
        lists = value.values() if isinstance(value, dict) else [value]
        return any(isinstance(items, list) and len(items) >= PAGE_SIZE for items in lists)
    return True


def _message(reply: HttpResponse) -> str:
    try:
        complaint = msgspec.json.decode(reply.body, type=_Complaint)
    except msgspec.MsgspecError:
        return "it gave no reason"
    details = (
        each if isinstance(each, str) else each.get("message") or " ".join(map(str, each.values()))
        for each in complaint.errors
    )
    return ": ".join([complaint.message, *details])[:500]
