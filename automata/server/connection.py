"""Connecting to the log's server, embedded or outside, and riding out its failures."""

import contextlib
import sys
import time
from collections.abc import Callable
from typing import Any

from redis import Redis
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, RedisError, TimeoutError
from redis.retry import Retry

from actors.disk import shortage
from automata.server.binary import MAJOR_MIN
from automata.server.embedded import EmbeddedServer
from events.errors import SetupError

PATIENCE_SECONDS = 20.0
RETRY_SECONDS = 0.1
COMPLAIN_SECONDS = 2.0
# The library's own retry could append twice; ours repeats only what is safe to repeat.
OPTIONS: dict[str, Any] = {
    "retry": Retry(NoBackoff(), 0),
    "socket_timeout": 5,
    "protocol": 2,
    "max_connections": 4096,
}


class Connection:
    """While `patient`, it waits for a failed server for ever, as an actor must."""

    def __init__(self, server: str | EmbeddedServer) -> None:
        self.patient = False
        self.on_waiting: Callable[[], None] = lambda: None
        self._closed, self._quiet_until = False, 0.0
        self.embedded = None if isinstance(server, str) else server
        if self.embedded:
            self.embedded.ensure()
            self.redis = Redis(unix_socket_path=self.embedded.socket_path, **OPTIONS)
        else:
            self.redis = connect_outside(str(server))

    def recover(self, error: RedisError, waited: float) -> None:
        if self._closed or (waited > PATIENCE_SECONDS and not self.patient):
            raise SetupError(f"The log's server is not working: {self._cause(error)}")
        self.on_waiting()
        time.sleep(RETRY_SECONDS if waited < COMPLAIN_SECONDS else 0.5)
        try:
            if self.embedded and not self._closed:
                if isinstance(error, TimeoutError):
                    self.embedded.replace_if_frozen()
                self.embedded.ensure()
        except (SetupError, OSError):
            if not self.patient:
                raise
        if waited > COMPLAIN_SECONDS and time.monotonic() > self._quiet_until:
            self._quiet_until = time.monotonic() + 600
            said = f"The log cannot be used ({self._cause(error)}). Nothing is spent until it can."
            with contextlib.suppress(OSError):
                print(said, file=sys.stderr, flush=True)

    def _cause(self, error: RedisError) -> str:
        return (self.embedded and shortage(self.embedded.folder)) or str(error)

    def close(self) -> None:
        self._closed = True
        if self.embedded:
            self.embedded.close()


def connect_outside(url: str) -> Redis:
    try:
        redis = Redis.from_url(url, socket_connect_timeout=5, **OPTIONS)
        info: Any = redis.info()
    except ValueError as error:
        raise SetupError(
            "AUTOMATA_REDIS_URL is not a redis://, rediss:// or unix:// URL."
        ) from error
    except AuthenticationError as error:
        raise SetupError("The server refused the password in AUTOMATA_REDIS_URL.") from error
    except RedisError as error:
        raise SetupError(f"The server at AUTOMATA_REDIS_URL cannot be used: {error}") from error
    if danger := why_unsafe(info, _fsync_setting(redis)):
        raise SetupError(f"The server at AUTOMATA_REDIS_URL is refused: {danger}")
    return redis


def _fsync_setting(redis: Redis) -> str:
    try:
        return str(redis.config_get("appendfsync").get("appendfsync"))
    except RedisError:  # Hosted servers often forbid CONFIG.
        return "unknown"


def why_unsafe(info: dict[str, Any], appendfsync: str) -> str | None:
    version, policy = str(info.get("redis_version", "0")), str(info.get("maxmemory_policy"))
    if int(version.partition(".")[0]) < MAJOR_MIN:
        return f"it is version {version}, and {MAJOR_MIN} or later is needed."
    if policy.startswith("allkeys"):
        return f"maxmemory-policy is {policy}, which can delete the log. Set it to noeviction."
    if not info.get("aof_enabled"):
        return "appendonly is no, so a restart loses the log. Set it to yes."
    if appendfsync == "no":
        return "appendfsync is no, so a power cut loses the end of the log. Set it to always."
    return None
