"""The embedded server, through hiredis alone.

Importing redis-py takes as long as all the rest of `status`, and 10 MB in each actor. A private
socket needs none of what it adds.
"""

import socket
from typing import TYPE_CHECKING, Any

import hiredis

from events.log.servers.server import (
    TIMEOUT_SECONDS,
    CommandArgument,
    PendingReply,
    SilentError,
    UnavailableError,
    refusal,
)

if TYPE_CHECKING:
    from redis import Redis

CHUNK_BYTES = 1 << 16


class LocalServer:
    """A client of the embedded server.

    Safe to share among threads: each command has a socket to itself until it is answered.
    """

    address: tuple[str, int] | None = None

    def __init__(self, path: str) -> None:
        self._path = path
        self._idle: list[socket.socket] = []

    def client(self) -> "Redis":
        from redis import Redis

        from events.log.servers.client import OPTIONS

        return Redis(unix_socket_path=self._path, **OPTIONS)

    def send(self, *command: CommandArgument) -> PendingReply:
        try:
            line = self._take_line()
            line.sendall(hiredis.pack_command(command))  # type: ignore[arg-type]
        except OSError as error:
            raise self._failure(error) from error
        return lambda: self._receive(line)

    def _take_line(self) -> socket.socket:
        try:
            return self._idle.pop()
        except IndexError:
            line = socket.socket(socket.AF_UNIX)
            line.settimeout(TIMEOUT_SECONDS)
            line.connect(self._path)
            return line

    def _receive(self, line: socket.socket) -> Any:
        reader = hiredis.Reader()
        try:
            while (reply := reader.gets()) is False:
                if not (chunk := line.recv(CHUNK_BYTES)):
                    raise ConnectionResetError("the server closed the connection")
                reader.feed(chunk)
        except OSError as error:
            raise self._failure(error) from error
        self._idle.append(line)
        if isinstance(reply, hiredis.ReplyError):
            raise refusal(reply)
        return reply

    def _failure(self, error: OSError) -> UnavailableError:
        self._idle.clear()  # They went to the same server.
        silent = isinstance(error, TimeoutError | BlockingIOError)
        return (SilentError if silent else UnavailableError)(f"{self._path}: {error}")
