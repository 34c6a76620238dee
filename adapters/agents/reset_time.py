"""When a usage limit ends, read from the wording of an agent's error."""

import re
from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_EPOCH = re.compile(r"limit reached\|(\d{10})(?:\d{3})?\b", re.IGNORECASE)
_CLOCK = re.compile(
    r"\b(?:resets?|try again)(?: at| on)?\s"
    rf"(?:(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}} (?P<day>\d\d?)(?:st|nd|rd|th)?"
    r"(?:,? (?P<year>\d{4}))?,?(?: at)?\s)?"
    r"(?P<hour>\d\d?)(?=:\d\d|\s?[ap]m\b)(?::(?P<minute>\d\d))?(?:\s?(?P<half>[ap])m\b)?"
    r"(?: \((?P<zone>[\w/+-]{1,64})\))?",
    re.IGNORECASE,
)
_DELAY = re.compile(r"\b(?i:resets?|try again) in ((?:\d{1,6} ?[dhms][a-z]*,? ?(?:and )?){1,4})")
_UNIT_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
# The wording drops seconds and may be read late: a time just gone is not tomorrow's.
_JUST_GONE_SECONDS = 15 * 60


def reset_time(text: str, now: float) -> float | None:
    """Epoch seconds, which may lie in the past. With no zone named, the time is local."""
    if epoch := _EPOCH.search(text):
        return float(epoch[1])
    if delay := _DELAY.search(text):
        parts = re.findall(r"(\d+) ?(ms|milli|[dhms])", delay[1])
        return now + sum(int(number) * _UNIT_SECONDS.get(unit, 0.001) for number, unit in parts)
    if not (clock := _CLOCK.search(text)):
        return None
    try:
        return _moment(clock, now, ZoneInfo(clock["zone"]) if clock["zone"] else None)
    except (ValueError, OSError, ZoneInfoNotFoundError):
        return None  # No such time or zone. Probing is better than waiting on a guess.


def _moment(clock: re.Match[str], now: float, zone: tzinfo | None) -> float:
    hour = int(clock["hour"])
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(hour)
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    today = datetime.fromtimestamp(now, zone).replace(
        hour=hour, minute=int(clock["minute"] or 0), second=0, microsecond=0, fold=0
    )
    if not clock["month"]:
        # When clocks go back an hour comes twice, and `fold` picks the second.
        days = (today + timedelta(days=offset) for offset in (-1, 0, 1))
        moments = (day.replace(fold=fold).timestamp() for day in days for fold in (0, 1))
        return min(moment for moment in moments if moment > now - _JUST_GONE_SECONDS)
    month = _MONTHS.index(clock["month"].lower()) + 1
    # Without a year, the date is the one within half a year of today.
    year = int(clock["year"] or today.year + round((today.month - month) / 12))
    return today.replace(year=year, month=month, day=int(clock["day"])).timestamp()
