"""What one runner reported, while it is being read."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

TestStatus = Literal["passed", "failed", "skipped"]

WORDS: dict[str, TestStatus] = {
    **dict.fromkeys(("PASS", "PASSED", "LEAK", "ok", "passed", "passing"), "passed"),
    **dict.fromkeys(("FAIL", "FAILED", "failed", "failing", "timed"), "failed"),
    **dict.fromkeys(("SKIP", "SKIPPED", "ignored", "skipped", "pending", "todo"), "skipped"),
}
_COUNT = re.compile(r"\b(\d{1,9}) ([a-z]+(?: passed| failed)?)")


class RunContext(NamedTuple):
    """The command, folder and start of a run that was made with the reporting environment."""

    command: str
    folder: Path | None
    began: float  # By the file system's clock.


@dataclass
class Tally:
    runner: str
    counts: Counter[TestStatus] = field(default_factory=Counter)
    names: dict[TestStatus, list[str]] = field(
        default_factory=lambda: {"passed": [], "failed": [], "skipped": []}
    )
    finished: bool = True  # Every run that began printed its summary.
    partial: bool = False  # It stopped early, or failed for a reason that is no test's.
    broke: bool = False
    cached: bool = False
    unlisted: bool = False  # Tests may have passed that it neither counted nor named.
    broken: list[str] = field(default_factory=list)  # Files, packages and hooks that failed.
    hollow: list[str] = field(default_factory=list)  # Files that passed without running a test.
    unprinted: list[str] = field(default_factory=list)  # Failures' messages, from a report file.

    def record(self, outcome: TestStatus, name: str) -> None:
        """Name and count one test, for runners whose own totals are missing or misleading."""
        self.names[outcome].append(name)
        self.counts[outcome] += 1

    def record_broken(self, name: str) -> None:
        """Count a file or package that did not load."""
        self.broke = True
        self.broken.append(name)
        self.counts["failed"] += 1

    def add_summary(self, summary: str, words: dict[str, TestStatus]) -> None:
        """Add the counts in a line such as `2 failed, 1 passed`."""
        for number, word in _COUNT.findall(summary):
            if word in words:
                self.counts[words[word]] += int(number)

    def names_all(self, outcome: TestStatus) -> bool:
        return len(self.names[outcome]) >= self.counts[outcome]


class Outline:
    """The titles of the groups that enclose a line, for reporters that nest by indenting."""

    # Unbounded, a staircase of indented lines would make names grow quadratically.
    _DEPTH_MAX = 32

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []

    def enter(self, indent: int, title: str) -> str:
        """Note a title at this indent, and return its full name."""
        while self._open and (self._open[-1][0] >= indent or len(self._open) > self._DEPTH_MAX):
            self._open.pop()
        name = " > ".join([*(outer for _, outer in self._open), title])
        self._open.append((indent, title[:200]))
        return name
