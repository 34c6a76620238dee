import random
import time
from datetime import UTC, datetime

import pytest

from adapters.agents.reset_time import reset_time


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


@pytest.fixture(autouse=True)
def in_seoul(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "KST-9")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("text", "now", "expected"),
    [
        ("Claude AI usage limit reached|1751295600", "2025-06-30 12:00", "2025-06-30 15:00"),
        ("resets 3pm", "2026-01-10 01:00", "2026-01-10 06:00"),
        ("resets 3pm", "2026-01-10 09:00", "2026-01-11 06:00"),
        ("resets 12am (UTC)", "2026-01-10 09:00", "2026-01-11 00:00"),
        ("resets 12pm (UTC)", "2026-01-10 09:00", "2026-01-10 12:00"),
        ("5-hour limit · resets 9:11am (UTC)", "2026-01-10 09:12", "2026-01-10 09:11"),
        ("resets 7:30pm (Asia/Kolkata)", "2026-01-10 09:00", "2026-01-10 14:00"),
        ("resets 7:30pm (Asia/Calcutta)", "2026-01-10 09:00", "2026-01-10 14:00"),
        ("resets Jan 15, 8am (Europe/Berlin)", "2026-01-10 09:00", "2026-01-15 07:00"),
        ("resets Jan 2, 8am (Europe/Berlin)", "2025-12-30 09:00", "2026-01-02 07:00"),
        ("resets Apr 23 at 4pm (America/Recife)", "2026-04-20 09:00", "2026-04-23 19:00"),
        ("will reset at 9am (America/Chicago)", "2026-03-07 20:00", "2026-03-08 14:00"),
        ("try again at Jun 11th, 2026 12:27 AM", "2026-06-08 09:00", "2026-06-10 15:27"),
        ("Try again in 2 days 3 hours 5 minutes.", "2026-01-10 09:00", "2026-01-12 12:05"),
    ],
)
def test_each_wording_gives_its_moment(text, now, expected):
    assert reset_time(text, utc(now)) == utc(expected)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Overloaded",
        "resets 3 files",
        "resets 25pm",
        "resets Feb 30, 8am",
        "resets 3pm (No/Zone)",
    ],
)
def test_no_time_is_guessed(text):
    assert reset_time(text, utc("2026-01-10 09:00")) is None


def test_a_time_of_day_is_never_long_gone_nor_more_than_a_day_away():
    chance = random.Random(1)
    for _ in range(500):
        now = chance.uniform(1.7e9, 1.9e9)
        text = f"resets {chance.randint(1, 12)}:30{chance.choice('ap')}m (America/Chicago)"
        assert -900 <= reset_time(text, now) - now <= 25 * 3600
