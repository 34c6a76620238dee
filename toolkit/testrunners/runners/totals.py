"""Runners of which only the totals are read."""

from collections.abc import Callable

from toolkit.testrunners.runners.tally import Tally
from toolkit.testrunners.text import line

_N = r"\d{1,9}"


def _reader(runner: str, sign: str, summary: str) -> Callable[[str], Tally | None]:
    """A reader for a runner's summary line.

    `sign` is a piece of the summary that is quick to look for.
    """
    pattern = line(summary)

    def read(text: str) -> Tally | None:
        if sign not in text:
            return None
        tally = Tally(runner)
        for match in pattern.finditer(text):
            count = {key: int(number) for key, number in match.groupdict("0").items()}
            failed, skipped = count["failed"] + count.get("errors", 0), count.get("skipped", 0)
            passed = max(0, count["all"] - failed - skipped)
            tally.counts.update({"passed": passed, "failed": failed, "skipped": skipped})
        return tally if tally.counts else None

    return read


_FAILURES = rf"(?P<failed>{_N}) failures?(?:, (?P<skipped>{_N}) pending)?"
read_jasmine = _reader("jasmine", " spec", rf"(?P<all>{_N}) specs?, {_FAILURES}")
read_rspec = _reader("rspec", " example", rf"(?P<all>{_N}) examples?, {_FAILURES}")
read_minitest = _reader(
    "minitest",
    " assertions, ",
    rf"(?P<all>{_N}) runs, \d+ assertions, (?P<failed>{_N}) failures, "
    rf"(?P<errors>{_N}) errors, (?P<skipped>{_N}) skips",
)
read_tap = _reader(
    "tap",
    "\n# tests ",
    rf"# tests (?P<all>{_N})\n# pass +\d+\n(?!.*\n# cancelled)(?:# fail +(?P<failed>{_N}))?",
)
