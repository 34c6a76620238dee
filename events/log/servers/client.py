"""Any server, through redis-py, which knows passwords and TLS."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from redis import Redis
from redis.backoff import NoBackoff
from redis.exceptions import ConnectionError, ResponseError, TimeoutError
from redis.retry import Retry

from events.log.servers.server import (
    TIMEOUT_SECONDS,
    CommandArgument,
    PendingReply,
    SilentError,
    UnavailableError,
    refusal,
)

# The library's own retry could append twice; the log repeats only what is safe to repeat.
OPTIONS: dict[str, Any] = {
    "retry": Retry(NoBackoff(), 0),
    "socket_timeout": TIMEOUT_SECONDS,
    "protocol": 2,
    "max_connections": 4096,
}


class ClientServer:
    def __init__(self, redis: Redis) -> None:
        self._redis, given = redis, redis.get_connection_kwargs()
        self.address = (given["host"], given.get("port", 6379)) if "host" in given else None

    def client(self) -> Redis:
        return self._redis

    def send(self, *command: CommandArgument) -> PendingReply:
        pool: Any = self._redis.connection_pool
        with server_errors():
            connection = pool.get_connection()
            try:
                connection.send_command(*command)
                reply = connection.read_response()
            finally:
                pool.release(connection)
        return lambda: reply


@contextmanager
def server_errors() -> Iterator[None]:
    """Raises redis-py's errors as those that the log waits out."""
    try:
        yield
    except TimeoutError as error:
        raise SilentError(str(error)) from error
    except ConnectionError as error:
        raise UnavailableError(str(error)) from error
    except ResponseError as error:
        raise refusal(error) from None
