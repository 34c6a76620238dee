"""What the log needs of its server."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from redis import Redis

CommandArgument = str | bytes | int
PendingReply = Callable[[], Any]
TIMEOUT_SECONDS = 5
# The codes of a server that is there but cannot work now: it is starting, its disk or its memory
# is full, it is failing over, or the user's rights are being changed.
PASSING_REFUSALS = frozenset(
    {"LOADING", "BUSY", "MISCONF", "OOM", "READONLY", "MASTERDOWN", "NOREPLICAS", "NOPERM"}
)


class UnavailableError(Exception):
    """The server is gone or refuses for now. The command may or may not have been carried out."""


class SilentError(UnavailableError):
    """The server is there, and does not answer."""


class Server(Protocol):
    address: tuple[str, int] | None  # Its host and port, unless it is on a unix socket.

    def send(self, *command: CommandArgument) -> PendingReply:
        """Calling the result gives the reply, in bytes, numbers and lists as the server sent it."""

    def client(self) -> "Redis":
        """A whole redis-py client, for RQ."""


def refusal(error: Exception) -> Exception:
    """What to raise for an error reply. Only one that may pass is worth another try."""
    code = getattr(error, "status_code", None) or str(error).partition(" ")[0]
    return UnavailableError(str(error)) if code in PASSING_REFUSALS else error
