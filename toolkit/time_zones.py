"""Time zones by name: from the IANA database, or as a POSIX rule such as `KST-9`."""

import io
import os
import struct
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

SYSTEM_ZONE = "/etc/localtime"
# A zone file's header and data, with no transitions (RFC 8536). Its footer's rule then says it all.
NO_TRANSITIONS = struct.pack(">4sc15x6l7x", b"TZif", b"2", 0, 0, 0, 0, 1, 1)


def offset_in(zone: str, moment: float) -> int | None:
    """Seconds east of UTC. None for a zone that this machine does not know."""
    rules = _rules(zone)
    offset = datetime.fromtimestamp(moment, rules).utcoffset() if rules else None
    return None if offset is None else int(offset.total_seconds())


def local_zone(now: float) -> str:
    """The zone that this process's clock is in. One that has no name is given a fixed rule."""
    offset = time.localtime(now).tm_gmtoff
    hours, minutes = divmod(abs(offset) // 60, 60)
    fixed = f"LOCAL{'-' if offset > 0 else '+'}{hours}:{minutes:02}"  # POSIX counts westwards.
    return next((name for name in _local_names() if offset_in(name, now) == offset), fixed)


def _local_names() -> Iterator[str]:
    given = os.environ.get("TZ", SYSTEM_ZONE).removeprefix(":") or "UTC"
    yield given
    if (path := Path(given)).is_absolute():
        with suppress(OSError):
            yield str(path.resolve()).rpartition("/zoneinfo")[2].partition("/")[2]
            yield path.read_bytes().rstrip(b"\n").rpartition(b"\n")[2].decode(errors="replace")


@cache
def _rules(zone: str) -> ZoneInfo | None:
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(zone)
    if any(map(str.isdigit, zone)) and zone.isprintable():  # Without an offset it is no rule.
        with suppress(ValueError):
            return ZoneInfo.from_file(io.BytesIO(NO_TRANSITIONS * 2 + f"\n{zone}\n".encode()))
    return None
