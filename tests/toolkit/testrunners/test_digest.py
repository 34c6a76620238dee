import random

import pytest

from tests.toolkit.testrunners.cases import label, runs
from toolkit.testrunners.digest import digest

NOISE = "".join(f"\x1b[2mworker {number} handled a request\x1b[0m\n" for number in range(2000))


def test_short_output_goes_whole_and_without_control_codes():
    assert digest("\x1b[31mred\x1b[0m\r\n\x00\x07\x9bnext\n", "오류\n") == "red\nnext\n오류"


@pytest.mark.parametrize(
    "run", [r for r in runs("mixed") if "gradle" not in r["command"]], ids=label
)
def test_the_failure_is_found_in_the_middle_of_noise(run):
    text = digest(NOISE + run["stdout"] + NOISE, NOISE + run["stderr"] + NOISE, 2000)
    assert "MARK" in text
    assert "breaks" in text.lower()
    assert "\x1b" not in text


def test_each_of_many_long_failures_keeps_its_name_and_message():
    source = "    x = compute()\n" * 200
    reports = "".join(f"___ test_{n} ___\n{source}E   assert {n} == -1\n{NOISE}" for n in range(30))
    text = digest(f"{reports}=== 30 failed in 1.0s ===\n", "")
    assert all(f"test_{n} " in text and f"assert {n} == -1" in text for n in range(30))
    assert "30 failed" in text


def test_errors_repeated_in_a_log_do_not_crowd_out_the_failure():
    logged = "".join(f"error: retry {n}\nTraceback (most recent call last):\n" for n in range(5000))
    run = runs("mixed")[0]
    assert "AssertionError: MARK" in digest(logged + run["stdout"] + logged, logged)


def test_an_unknown_tools_complaint_is_kept():
    assert "fatal: no such table" in digest(f"{NOISE}fatal: no such table\n{NOISE}", NOISE)


def test_the_limit_holds_for_any_text():
    chance = random.Random(1)
    pieces = ["\n", "한글" * 300, "😀", "\ud800", "\x1b[", "E   x\n", "___ t ___\n", " " * 50, "\r"]
    for _ in range(300):
        stdout, stderr = ("".join(chance.choices(pieces, k=chance.randrange(60))) for _ in "12")
        limit = chance.choice([0, 1, 10, 500, 7000])
        assert len(digest(stdout, stderr, limit).encode()) <= limit
