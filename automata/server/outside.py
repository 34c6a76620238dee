"""A server of the user's own, which is refused if it could lose the log."""

from typing import Any

from redis import Redis
from redis.exceptions import AuthenticationError, RedisError

from automata.server.binary import MAJOR_MIN
from events.errors import SetupError
from events.servers.client import OPTIONS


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
