"""Runners of which only the totals are read."""

from collections.abc import Iterator

from actors.checker.output.runners.tally import Tally
from actors.checker.output.text import line

_N = r"\d{1,9}"
# For each: a piece of text that is quick to look for, then its summary.
_SUMMARIES = {
    "jasmine": (
        " spec",
        line(rf"(?P<all>{_N}) specs?, (?P<failed>{_N}) failures?(?:, (?P<skipped>{_N}) pending)?"),
    ),
    "rspec": (
        " example",
        line(
            rf"(?P<all>{_N}) examples?, (?P<failed>{_N}) failures?(?:, (?P<skipped>{_N}) pending)?"
        ),
    ),
    "minitest": (
        " assertions, ",
        line(
            rf"(?P<all>{_N}) runs, \d+ assertions, (?P<failed>{_N}) failures, "
            rf"(?P<errors>{_N}) errors, (?P<skipped>{_N}) skips"
        ),
    ),
    "tap": (
        "\n# tests ",
        line(
            rf"# tests (?P<all>{_N})\n# pass +\d+\n(?!.*\n# cancelled)(?:# fail +(?P<failed>{_N}))?"
        ),
    ),
}


def read_totals(text: str) -> Iterator[Tally]:
    for runner, (sign, summary) in _SUMMARIES.items():
        tally = Tally(runner)
        for match in summary.finditer(text) if sign in text else ():
            count = {key: int(number) for key, number in match.groupdict("0").items()}
            failed, skipped = count["failed"] + count.get("errors", 0), count.get("skipped", 0)
            passed = max(0, count["all"] - failed - skipped)
            tally.counts.update({"passed": passed, "failed": failed, "skipped": skipped})
        if tally.counts:
            yield tally
