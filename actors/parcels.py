"""What hosts hand each other through the server. None of it is kept there for long."""

import zlib
from typing import Any

from events.log import Log

NOTE_SECONDS = 3600


class Parcels:
    """Stored files on their way to or from the home host, whose courier clears them away."""

    def __init__(self, log: Log) -> None:
        self._log, self._redis, self._key = log, log.redis, log.key("parcels")

    def names(self) -> set[str]:
        names: Any = self._log.call(lambda: self._redis.hkeys(self._key))
        return {name.decode() for name in names}

    def put(self, name: str, data: bytes) -> None:
        deflated = zlib.compress(data, 1)
        self._log.call(lambda: self._redis.hset(self._key, name, deflated))

    def get(self, name: str) -> bytes | None:
        deflated: Any = self._log.call(lambda: self._redis.hget(self._key, name))
        return zlib.decompress(deflated) if deflated else None

    def drop(self, name: str) -> None:
        self._log.call(lambda: self._redis.hdel(self._key, name))

    def set_start(self, request: int, answer: str) -> None:
        """The commit that a baseline starts from, or why there is none."""
        key = self._log.key(f"start:{request}")
        self._log.call(lambda: self._redis.set(key, answer, ex=NOTE_SECONDS))

    def start(self, request: int) -> str:
        answer: Any = self._log.call(lambda: self._redis.get(self._log.key(f"start:{request}")))
        return str(answer.decode()) if answer else ""
