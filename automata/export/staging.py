"""A whole log, built beside the real one and put in its place in one step."""

import contextlib
import uuid
from collections.abc import Sequence

from events.log.servers.server import CommandArgument, UnavailableError
from events.log.stream import Log, OvertakenError

ABANDONED_SECONDS = 600  # What a killed import left is gone after this.

# Both scripts are safe to repeat.
ADD = """
local first = tonumber(ARGV[2])
if redis.call('XLEN', KEYS[1]) == first - 1 then
    for i = 3, #ARGV do
        redis.call('XADD', KEYS[1], string.format('0-%d', first + i - 3), 'e', ARGV[i])
    end
end
redis.call('EXPIRE', KEYS[1], ARGV[1])
return redis.call('XLEN', KEYS[1])
"""
# The actors' claims were to the old log.
REPLACE = """
local staged, log, actors, done = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
if redis.call('EXISTS', done) == 1 then return 1 end
if redis.call('XLEN', log) ~= tonumber(ARGV[1]) then return 0 end
redis.call('RENAME', staged, log)
redis.call('PERSIST', log)
redis.call('DEL', actors)
redis.call('SET', done, 1, 'EX', ARGV[2])
return 1
"""


class Staged:
    def __init__(self, log: Log) -> None:
        self._log, self._key = log, log.key(f"staged:{uuid.uuid4().hex}")
        self.count = 0

    def add(self, lines: Sequence[bytes]) -> None:
        """Append events to the staged copy.

        `count` is then how many the server holds, which is too few if the copy expired.
        """
        self.count = self._run(ADD, [self._key], ABANDONED_SECONDS, self.count + 1, *lines)

    def replace_log(self, expected_head: int) -> None:
        keys = [self._key, self._log.stream, self._log.key("actors"), f"{self._key}:done"]
        if not self._run(REPLACE, keys, expected_head, ABANDONED_SECONDS):
            raise OvertakenError

    def close(self) -> None:
        with contextlib.suppress(UnavailableError):
            self._log.server.send("DEL", self._key)()

    def _run(self, script: str, keys: list[str], *arguments: CommandArgument) -> int:
        return int(self._log.ask("EVAL", script, len(keys), *keys, *arguments))
