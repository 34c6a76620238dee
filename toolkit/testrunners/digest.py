"""The part of a check's output that an agent needs in order to fix the failure.

Lines are left out, and so is the middle of a line that has no room. Both are marked, and what is
shown is never reworded. A line is known here by the position of the newline before it.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from toolkit.testrunners.text import failure_starts, line, readable

_LINE_MAX = 400
_LINES_MAX = 2000  # Looked at for any one purpose, which bounds the work on huge output.
_GAP = "[...]"
# A line that says what went wrong, as opposed to where.
_MESSAGE = line(
    r"E  |[ \t]*+(?:[\w.$]{0,80}(?:Error|Exception)\b|Expected|Received|expected|actual|assertion"
    r"|(?:left|right|error): |\w++\.go:\d+: |→ )"
)
_SUMMARY = line(
    r"(?:=+ )?\d+ (?:failed|passed|error)|Ran \d+ test|FAILED \(|Tests: |test result: F"
    r"|[#ℹ] (?:pass|fail) \d|  \d+ (?:passing|failing)| ++Tests  |\[ERROR\] Tests run: "
)
_TROUBLE = ("rror", "ERROR", "FAIL", "fail", "atal", "FATAL", "xception")
_UNHELPFUL = re.compile(
    r"$|\s*+(?:PASSED |--- PASS|=== RUN|[✓✔] |at (?:org\.junit|java\.base))"
    r"|.*(?:node:internal|node_modules/.*:\d+:\d)"
)


def digest(stdout: str, stderr: str, limit: int = 7000) -> str:
    """At most `limit` bytes: short output whole, else its most telling lines in their order."""
    streams = [stream for output in (stdout, stderr) if (stream := readable(output).strip("\n"))]
    whole = "\n".join(streams)
    if len(whole) <= limit and len(whole.encode()) <= limit:
        return whole
    text = f"\n{whole}\n"
    kept: dict[int, str] = {}
    room = limit - len(_GAP)
    for starts, share in _by_importance(text, [len(streams[0]) + 1, len(text) - 1]):
        allowance = int(room * share)
        for start in islice(starts, _LINES_MAX):
            end = text.index("\n", start + 1)
            if start in kept:  # It matters for a second reason, so it is made whole if that fits.
                if _LINE_MAX < end - start <= limit:
                    content = text[start + 1 : end]
                    if (cost := len(content.encode()) - len(kept[start].encode())) <= allowance:
                        kept[start], room, allowance = content, room - cost, allowance - cost
                continue
            content = _shortened(text[start + 1 : end])
            if _UNHELPFUL.match(content):
                continue
            adjoins = end in kept or text.rfind("\n", 0, start) in kept
            cost = len(content.encode()) + 1 + (0 if adjoins else len(_GAP) + 1)
            if cost > allowance:
                break
            kept[start] = content
            room -= cost
            allowance -= cost
    return (_joined(text, kept) or whole[-limit:]).encode()[:limit].decode(errors="ignore")


def _by_importance(text: str, stream_ends: list[int]) -> Iterator[tuple[Iterable[int], float]]:
    """Groups of lines, each with the share of the remaining room that it may take."""
    headings = failure_starts(text, _LINES_MAX)
    reports = list(pairwise([*headings, len(text) - 1]))

    def messages(start: int, end: int, count: int) -> Iterator[int]:
        return (match.start() for match in islice(_MESSAGE.finditer(text, start + 1, end), count))

    yield reversed([match.start() for match in _SUMMARY.finditer(text)][-8:]), 0.15
    yield _in_turn([islice(_before(text, end), 3) for end in stream_ends]), 0.2
    # Even among hundreds of failures, the first few are explained.
    yield chain(*([start, *messages(start, end, 4)] for start, end in reports[:3])), 0.35
    yield headings, 0.7
    yield _in_turn([messages(start, end, 6) for start, end in reports[:100]]), 0.7
    yield _in_turn([islice(_after(text, *report), 5) for report in reports[:100]]), 0.5
    # In verbose mode, Go prints a test's messages before its verdict.
    go_verdicts = [start for start in headings[:100] if "--- FAIL" in text[start : start + 30]]
    yield _in_turn([islice(_before(text, start), 4) for start in go_verdicts]), 0.5
    if not headings:
        yield messages(-1, len(text), _LINES_MAX), 0.4
    yield _in_turn([_mentions(text, word) for word in _TROUBLE]), 0.15 if headings else 0.6
    yield chain(*(islice(_after(text, *report), 40) for report in reports[:100])), 0.9
    edges = [_before(text, end) for end in stream_ends] + [_after(text, 0, len(text) - 1)]
    yield _in_turn([islice(edge, 10 if headings else 200) for edge in edges]), 1


def _after(text: str, start: int, end: int) -> Iterator[int]:
    while start < end:
        yield start
        start = text.index("\n", start + 1)


def _before(text: str, end: int) -> Iterator[int]:
    while (end := text.rfind("\n", 0, end)) >= 0:
        yield end


def _mentions(text: str, word: str) -> Iterator[int]:
    position = 0
    while (position := text.find(word, position)) >= 0:
        yield text.rindex("\n", 0, position)
        position = text.index("\n", position)


def _in_turn(groups: Iterable[Iterator[int]]) -> Iterator[int]:
    """One line from each group in turn, so that no one failure takes all the room."""
    while groups:
        remaining = []
        for group in groups:
            if (start := next(group, None)) is not None:
                remaining.append(group)
                yield start
        groups = remaining


def _shortened(content: str) -> str:
    if (excess := len(content) - _LINE_MAX) <= 40:  # The mark takes that much.
        return content
    return f"{content[: _LINE_MAX - 100]}[... {excess} characters left out ...]{content[-100:]}"


def _joined(text: str, kept: dict[int, str]) -> str:
    lines, end = [], 0
    for start in sorted(kept):
        is_blank = start - end <= len(_GAP) and not text[end:start].strip("\n")
        lines += [""] * (start - end) if is_blank else [_GAP]
        lines.append(kept[start])
        end = text.index("\n", start + 1)
    return "\n".join(lines)
