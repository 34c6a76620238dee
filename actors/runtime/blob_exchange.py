"""Stored files that hosts pass through the server. They are too large for the log."""

import zlib

from events.log.stream import Log


class BlobExchange:
    """Stored files on their way to or from the home host, whose checker clears them away."""

    def __init__(self, log: Log) -> None:
        self._log, self._key = log, log.key("parcels")  # The key's name since 0.1.0.

    def names(self) -> set[str]:
        return {name.decode() for name in self._log.ask("HKEYS", self._key)}

    def put(self, name: str, data: bytes) -> None:
        self._log.ask("HSET", self._key, name, zlib.compress(data, 1))

    def get(self, name: str) -> bytes | None:
        deflated = self._log.ask("HGET", self._key, name)
        return zlib.decompress(deflated) if deflated else None

    def drop(self, name: str) -> None:
        self._log.ask("HDEL", self._key, name)
