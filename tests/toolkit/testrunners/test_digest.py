import random
import re

import pytest

from tests.toolkit.testrunners.cases import label, runs
from toolkit.testrunners.digest import digest

NOISE = "".join(f"\x1b[2mworker {number} handled a request\x1b[0m\n" for number in range(2000))


def test_short_output_goes_whole_and_without_the_terminals_colours_and_line_ends():
    assert digest("\x1b[31mred\x1b[0m\r\nnext\r\n", "오류\n") == "red\nnext\n오류"


@pytest.mark.parametrize("noise", ["", NOISE], ids=["short", "long"])
@pytest.mark.parametrize(
    "failure",
    [
        r"E   assert 'Title\n==========\n' == 'Title\n-----------\n'",
        "Expected:\nTitle\n____________\n\n\nbody\n        \nend",
        f"E   assert '{'a' * 900}X{'a' * 900}' == '{'a' * 1801}'",
        "AssertionError: got a\x00b\x07\r\nwant a\rb\tc\x85",
        'Expected: "\x1b[31mred\x1b[0m"\nReceived: "red"',
    ],
    ids=["rulers", "blank lines", "long line", "control codes", "coloured value"],
)
def test_text_inside_a_failure_is_not_altered(failure, noise):
    assert failure in digest(f"{noise}___ test_it ___\n{failure}\n{noise}1 failed\n", "")


def test_a_line_with_no_room_says_how_much_is_left_out():
    assert "[... 19604 characters left out ...]" in digest(f"E   {'a' * 20_000}\n", "")


def test_whatever_is_shown_stands_in_the_output_as_it_is():
    chance = random.Random(2)
    pieces = ["\n", "\n", "E   x", "=" * 30, "___ t ___\n", "  ", "é" * 250, "\x00", "✓ ok", "fail"]
    for _ in range(200):
        output = "".join(chance.choices(pieces, k=200))
        shown = re.split(r"\n?\[\.\.\.[\w .]*\]\n?", digest(output, "", 3000))
        assert [part for part in shown if part not in output] == []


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
