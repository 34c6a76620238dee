"""One workspace's log: a Redis stream whose entry `0-N` is event N."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, TypeVar

from msgspec.structs import replace

from events.base import FORMAT, Clock, Event
from events.log.codec import decode, decode_page, storable
from events.log.errors import LogLostError
from events.log.high_water import HighWater, Mark, number_of
from events.log.servers.server import CommandArgument, PendingReply, Server, UnavailableError
from events.owner import MissionQueued
from events.system import NO_HISTORY, LogCreated, Unreadable
from toolkit.errors import SetupError

T = TypeVar("T")
BATCH = 2000
FENCED, OVERTAKEN, SHORTENED = -1, -2, -3  # The refusals of the script below.

# A script is not rolled back, so every refusal comes before the first write.
COMMIT = """
local log, actors, last = KEYS[1], KEYS[2], KEYS[3]
local actor, writer, serial, expected, least = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5]
local before = redis.call('HMGET', last, 'serial', 'seq')
if before[1] and tonumber(before[1]) >= tonumber(serial) then return tonumber(before[2]) end
local seq = redis.call('XLEN', log)
if seq < tonumber(least) then return -3 end
if actor ~= '' and redis.call('HGET', actors, actor .. ':writer') ~= writer then return -1 end
if expected ~= '' and tonumber(expected) ~= seq then return -2 end
for i = 6, #ARGV do
    seq = seq + 1
    local number = string.format('%d', seq)
    redis.call('XADD', log, '0-' .. number, 'e', '{"seq":' .. number .. ',' .. ARGV[i]:sub(2))
end
redis.call('HSET', last, 'serial', serial, 'seq', string.format('%d', seq))
redis.call('EXPIRE', last, 86400)
return seq
"""
# One string costs the client far less to take than a list of entries.
PAGE = """
local entries = redis.call('XRANGE', KEYS[1], '0-' .. ARGV[1], '+', 'COUNT', ARGV[2])
for i = 1, #entries do entries[i] = entries[i][2][2] end
return {#entries, table.concat(entries, '\\n')}
"""


class FencedError(Exception):
    """A newer process has taken this actor's place."""


class OvertakenError(Exception):
    """The log grew after a decision that depended on its being whole."""


def give_up(error: UnavailableError, waited: float) -> None:
    raise error


class Log:
    """One workspace's log.

    `recover` is called when the server fails. If it returns, the call is made again.

    `scrub` sees all free text on its way in, so that no secret is stored. With `high_water`,
    nothing is appended to a log that has become shorter.
    """

    def __init__(
        self,
        server: Server,
        workspace: str,
        clock: Clock = time.time,
        scrub: Callable[[str], str] = str,
        recover: Callable[[UnavailableError, float], None] = give_up,
        high_water: HighWater | None = None,
    ) -> None:
        self.server, self.workspace, self.clock = server, workspace, clock
        self.scrub, self.recover, self.high_water = scrub, recover, high_water
        self.stream = self.key("log")

    def key(self, name: str) -> str:
        return f"automata:{{{self.workspace}}}:{name}"

    def open(self) -> "Log":
        """Start the log if it is empty, and refuse one that a newer Automata wrote."""
        if not self.head():
            try:
                self.writer("log").commit([LogCreated(FORMAT, self.workspace)], expected_head=0)
            except OvertakenError:
                return self.open()
        require_known_format(self.event(1))
        return self

    def falls_short_of(self, mark: Mark, *, outside: bool) -> str | None:
        """How this log differs from the one that the mark was made of, if it does."""
        place = "at AUTOMATA_REDIS_URL" if outside else "in Automata's own server"
        if (head := self.head()) < mark.seq:
            now = f"ends at event {head}" if head else "is empty"
            once = f"had reached event {mark.seq}" if mark.seq > 1 else "had been begun"
            cause = f"The log {place} {now}, but it {once}."
        elif (last := mark.time and self.event(mark.seq)) and not (
            last.time == mark.time or isinstance(last, Unreadable)
        ):
            cause = f"The log {place} is another than before: event {mark.seq} differs."
        else:
            return None
        if mark.outside != outside:
            was = "set" if mark.outside else "unset"
            return f"{cause} AUTOMATA_REDIS_URL was {was} then: to move a log, export it that way."
        if outside:
            return f"{cause} That server has lost data, or the URL names another."
        return f"{cause} That server's files were cut, deleted or replaced."

    def require_whole(self) -> None:
        kept = self.high_water
        if kept and (cause := self.falls_short_of(kept.read(), outside=kept.outside)):
            raise LogLostError(cause)

    @property
    def history(self) -> str:
        """The id of the workspace where this log began, which an import does not change."""
        first = self.event(1)
        return first.workspace if isinstance(first, LogCreated) else self.workspace

    def head(self) -> int:
        return int(self.ask("XLEN", self.stream))

    def event(self, seq: int) -> Event | None:
        return next(iter(self.read(seq - 1, count=1)), None)

    def lines(self, after: int, count: int = BATCH, wait: float | None = None) -> list[bytes]:
        """The stored JSON of the next events, waiting up to `wait` seconds for the first."""
        block: list[CommandArgument] = [] if wait is None else ["BLOCK", max(1, int(wait * 1000))]
        reply = self.ask("XREAD", "COUNT", count, *block, "STREAMS", self.stream, f"0-{after}")
        return [fields[1] for _, fields in reply[0][1]] if reply else []

    def numbered_lines(self, last: int) -> Iterator[tuple[int, bytes]]:
        for after in range(0, last, BATCH):
            yield from enumerate(self.lines(after, min(BATCH, last - after)), after + 1)

    def read(self, after: int, count: int = BATCH, wait: float | None = None) -> list[Event]:
        lines = self.lines(after, count, wait)
        return [decode(line, seq) for seq, line in enumerate(lines, after + 1)]

    def events(self, after: int = 0) -> Iterator[Event]:
        return chain.from_iterable(self.pages(after))

    def pages(self, after: int = 0) -> Iterator[list[Event]]:
        """The events after `after`, a page at a time.

        To the end of the log. The server prepares each page while the one before is in use.
        """

        def page_after(seq: int) -> PendingReply:
            return self._ask_ahead("EVAL", PAGE, 1, self.stream, seq + 1, BATCH)

        count, text = page_after(after)()
        while count:
            coming = page_after(after + count)
            yield decode_page(text, after, count) or self.read(after, count)
            after += count
            count, text = coming()

    def writer(self, name: str) -> "Writer":
        """A writer for an entry point, of which there may be many at once."""
        return Writer(self, name, fenced=False)

    def claim(self, actor: str) -> "Writer":
        """A writer for an actor. From now on its earlier processes can append nothing."""
        writer = Writer(self, actor, fenced=True)
        self.ask("HSET", self.key("actors"), f"{actor}:writer", writer.id)
        return writer

    def ask(self, *command: CommandArgument) -> Any:
        """The reply to a command that is safe to repeat."""
        return self.persist(lambda: self.server.send(*command)())

    def _ask_ahead(self, *command: CommandArgument) -> PendingReply:
        """Like `ask`, but the server works on it until the reply is called for."""
        sent = self.persist(lambda: self.server.send(*command))

        def reply() -> Any:
            try:
                return sent()
            except UnavailableError:
                return self.ask(*command)

        return reply

    def persist(self, attempt: Callable[[], T]) -> T:
        """Try until the server answers, or until `recover` raises."""
        began = time.monotonic()
        while True:
            try:
                return attempt()
            except UnavailableError as error:
                self.recover(error, time.monotonic() - began)


class Writer:
    """Appends events to the log, a commit at a time.

    Numbers its commits, so one that was stored but never acknowledged is not stored again.
    """

    def __init__(self, log: Log, name: str, *, fenced: bool) -> None:
        self.log, self.name, self.fenced = log, name, fenced
        self.id = uuid.uuid4().hex
        self._serial = 0
        self._lock = threading.Lock()

    def commit(
        self,
        events: Sequence[Event],
        *,
        cause: int = 0,
        expected_head: int | None = None,
        now: float | None = None,
    ) -> int:
        """Append all of the events or none. Returns the last one's number."""
        log = self.log
        now = log.clock() if now is None else now
        stamped = (replace(e, seq=0, time=now, actor=self.name, cause=cause) for e in events)
        lines = [storable(event, log.scrub) for event in stamped]
        keys = [log.stream, log.key("actors"), log.key(f"writer:{self.id}")]
        fence = self.name if self.fenced else ""
        expected: CommandArgument = "" if expected_head is None else expected_head
        least = log.high_water.read().seq if log.high_water else 0
        with self._lock:
            self._serial += 1
            header: list[CommandArgument] = [fence, self.id, self._serial, expected, least]
            seq = int(log.ask("EVAL", COMMIT, len(keys), *keys, *header, *lines))
        if seq == SHORTENED:
            log.require_whole()
            raise LogLostError(f"The log no longer reached event {least}.")
        if seq == FENCED:
            raise FencedError(f"another {self.name} has started")
        if seq == OVERTAKEN:
            raise OvertakenError
        matters = least or not all(isinstance(event, NO_HISTORY) for event in events)
        if log.high_water and events and matters:
            queued = (number_of(e.mission) for e in events if isinstance(e, MissionQueued))
            log.high_water.advance(seq - len(events), seq, now, max(queued, default=0))
        return seq


def require_known_format(first: Event | None) -> None:
    if not isinstance(first, LogCreated):
        raise SetupError("This is not an Automata log: it does not begin with log_created.")
    if first.format > FORMAT:
        raise SetupError(
            f"This log has format {first.format} and this Automata reads up to {FORMAT}. "
            "Upgrade Automata."
        )
