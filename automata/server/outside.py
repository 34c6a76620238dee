"""A server of the user's own, which is refused if it could lose the log or cannot do the work."""

from typing import Any

from redis import Redis
from redis.exceptions import AuthenticationError, NoPermissionError, RedisError

from automata.server.abilities import ACL, is_passing, refused_commands
from automata.server.binary import MAJOR_MIN
from events.log.servers.client import OPTIONS
from toolkit.errors import SetupError

NAMES_SHOWN = 5


def connect_outside(url: str, workspace: str) -> Redis:
    try:
        redis = Redis.from_url(url, socket_connect_timeout=5, **OPTIONS)
        info: Any = redis.info()
        objection = why_unsafe(info, _fsync_setting(redis)) or _why_unable(redis, workspace)
    except ValueError as error:
        raise SetupError(
            "AUTOMATA_REDIS_URL is not a redis://, rediss:// or unix:// URL."
        ) from error
    except AuthenticationError as error:
        raise SetupError("The server refused the password in AUTOMATA_REDIS_URL.") from error
    except NoPermissionError as error:
        objection = _lacking({"INFO": error})
    except RedisError as error:
        raise SetupError(f"The server at AUTOMATA_REDIS_URL cannot be used: {error}") from error
    if objection:
        raise SetupError(f"The server at AUTOMATA_REDIS_URL is refused: {objection}")
    return redis


def _why_unable(redis: Redis, workspace: str) -> str | None:
    """Why the server cannot do the work, if it cannot.

    A server that is only full for now can still be read, and its writers wait.
    """
    refused = refused_commands(redis, workspace).items()
    lasting = {command: error for command, error in refused if not is_passing(error)}
    return _lacking(lasting) if lasting else None


def _lacking(refused: dict[str, Exception]) -> str:
    first = next(iter(refused.values()))
    names = ", ".join(list(refused)[:NAMES_SHOWN]) + (" and more" * (len(refused) > NAMES_SHOWN))
    if isinstance(first, NoPermissionError):
        return f"it denies {names} ({first}). Give the user these rights: {ACL}"
    return f"it does not carry out {names} ({first}). Enable that, or use another server."


def _fsync_setting(redis: Redis) -> str:
    try:
        return str(redis.config_get("appendfsync").get("appendfsync"))
    except RedisError:  # Hosted servers often forbid CONFIG.
        return "unknown"


def why_unsafe(info: dict[str, Any], appendfsync: str) -> str | None:
    version, policy = str(info.get("redis_version", "0")), str(info.get("maxmemory_policy"))
    if int(version.partition(".")[0]) < MAJOR_MIN:
        return f"it is version {version}, and {MAJOR_MIN} or later is needed."
    if (mode := info.get("server_mode", info.get("redis_mode", "standalone"))) != "standalone":
        return f"it runs in {mode} mode, where RQ's jobs cannot. Use a standalone server."
    if info.get("role", "master") != "master":
        return "it is a replica, whose primary would not get the log. Name the primary."
    if policy.startswith("allkeys"):
        return f"maxmemory-policy is {policy}, which can delete the log. Set it to noeviction."
    if not info.get("aof_enabled"):
        return "appendonly is no, so a restart loses the log. Set it to yes."
    if appendfsync == "no":
        return "appendfsync is no, so a power cut loses the end of the log. Set it to always."
    return None
