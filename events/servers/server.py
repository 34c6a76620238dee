"""What the log needs of its server."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from redis import Redis

Word = str | bytes | int
Reply = Callable[[], Any]
TIMEOUT_SECONDS = 5
# The server is there but cannot work now: it is starting, its disk is full, or its memory is.
PASSING_REFUSALS = ("LOADING", "MISCONF", "OOM", "READONLY", "BUSY", "maxmemory", "read only")


class UnavailableError(Exception):
    """The server is gone or refuses for now. The command may or may not have been carried out."""


class SilentError(UnavailableError):
    """The server is there, and does not answer."""


class Server(Protocol):
    address: tuple[str, int] | None  # Its host and port, unless it is on a unix socket.

    def send(self, *command: Word) -> Reply:
        """Calling the result gives the reply, in bytes, numbers and lists as the server sent it."""

    def client(self) -> "Redis":
        """A whole redis-py client, for RQ."""


def refusal(error: Exception) -> Exception:
    """What to raise for an error reply. Only one that may pass is worth another try."""
    passing = any(words in str(error) for words in PASSING_REFUSALS)
    return UnavailableError(str(error)) if passing else error
