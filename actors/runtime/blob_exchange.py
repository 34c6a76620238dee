"""What hosts hand each other through the server. None of it is kept there for long."""

import zlib

from events.log.stream import Log

NOTE_SECONDS = 3600


class BlobExchange:
    """Stored files on their way to or from the home host, whose courier clears them away."""

    def __init__(self, log: Log) -> None:
        self._log, self._key = log, log.key("parcels")

    def names(self) -> set[str]:
        return {name.decode() for name in self._log.ask("HKEYS", self._key)}

    def put(self, name: str, data: bytes) -> None:
        self._log.ask("HSET", self._key, name, zlib.compress(data, 1))

    def get(self, name: str) -> bytes | None:
        deflated = self._log.ask("HGET", self._key, name)
        return zlib.decompress(deflated) if deflated else None

    def drop(self, name: str) -> None:
        self._log.ask("HDEL", self._key, name)

    def set_start(self, request: int, answer: str) -> None:
        """The commit that a baseline starts from, or why there is none."""
        self._log.ask("SET", self._log.key(f"start:{request}"), answer, "EX", NOTE_SECONDS)

    def start(self, request: int) -> str:
        answer = self._log.ask("GET", self._log.key(f"start:{request}"))
        return str(answer.decode()) if answer else ""
