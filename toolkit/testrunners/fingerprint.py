"""A short hash that is equal for the same failure.

It covers which tests fail and what they say. Where they say it, the source that the runner
quotes, what the code prints, the tests that pass and whatever varies by itself are left out.
"""

import hashlib
import re
from collections.abc import Iterator
from itertools import pairwise

from toolkit.testrunners.stable_text import compares, steady
from toolkit.testrunners.text import failure_starts, framed, line

_TEXT_MAX = 100_000  # Past this, only the text around failures is read.
_FAILURES_MAX = 50_000
_REPORT_MAX = 2000

_PYTEST_REPORT = line(r"=+ (?:FAILURES|ERRORS|short test summary info) =+$")
_PYTEST_ENDING = line(r"(?:=+ )?\d+ (?:failed|error).* in [\d.]+ ?s.*")
# A listed failure's message is cut to the terminal's width, so only its name is taken.
_PYTEST_TELLING = line(
    r"E  .*|_+ (?!_ ).* _+$|(?:FAILED|ERROR) \S+::\S+|(?:Expected|Got):(?:\n    .*)+"
    r"|[\w.]*(?:Error|Exception)\b.*"
)
# What the code under test printed, compilers' warnings, and stacks that take several lines.
_ASIDES = line(
    r" *+console\.(?:log|info|debug|warn|error)$(?:\n(?:    .*)?$)*+"
    r"|std(?:out|err) \| .*(?:\n.+)*+"
    r"|  File \".*(?:\n    .*)*+"
    r"|warning(?:\[\w+\])?: .*(?:\n[ \d.].*|\n(?:help|note): .*)*+"
    r"|stack backtrace:(?:\n .*)*+"
    r"|goroutine \d+ .*(?:\n.+\n\t.+)*+"
    r"| *+stack: \|-(?:\n.*[)\d]$)*+"
)
_IRRELEVANT = re.compile(
    # Stack frames and quoted source.
    r"at \S.*[)\d](?: \{)?$|❯ |>? *+\d* *+\||\d+ [+~-] |[\^~ ]+$|--> |\.\.\. \d+ more"
    # Tests that did not fail.
    r"|[✓✔√○↓﹣▶] |ok\b|PASS|SKIP|--- (?:PASS|SKIP)|=== [A-Z]+ |# Subtest: |\? +\t"
    r"|.* (?:\.\.\. (?:ok$|ignored|skipped )|PASSED\b|SKIPPED\b)|[.FEsxX]++(?: +\[[ \d]+%\])?$"
    # Totals, which the failures themselves imply.
    r"|[#ℹ] (?:tests|suites|pass|skipped|todo|duration_ms) |1\.\.\d+$|duration_ms: |type: '|---$"
    r"|(?:Test Suites|Tests|Snapshots|Time|Seed):|(?:Test Files|Tests|Start at|Duration)  "
    r"|Ran \d+ test|running \d+ test|test result: |\d+ (?:passing|pending)|\d+ tests? completed"
    r"|Summary \[|Found \d+ test|\[ERROR\] Tests run: "
    # The chatter of build tools.
    r"|(?:Compiling|Finished|Running|Blocking|Download\w+|Updating|Locking|Doc-tests) |RUN  v"
    r"|\[(?:INFO|WARNING)\]|> Task |\d+ actionable|BUILD FAILED|Starting a Gradle"
    r"|note: (?:run with|Some details)|go: downloading|npm (?:notice|warn|\S+ A complete log)"
    r"|(?:Using --random|Randomized with seed|Run options: |-test\.shuffle)"
)
# What rustc says under the quoted source is often all that tells two errors apart.
_CARET_LABEL = re.compile(r"\|[ |_-]*+\^++[ ^-]*+(\w.*)")
# Reports whose lines are all indented, and those that run on to a line of totals.
_INDENTED_REPORT = re.compile(
    r"\s*+(?:--- FAIL: |\w++\.go:\d+: |not ok \d|[✕✖×✘●] )|\S+ > .* FAILED$"
)
_OPEN_REPORT = re.compile(
    r"_+ .* _+$|(?:FAIL|ERROR): \S+ \(|thread '.*panicked|panic: | ?FAIL +\S|\[ERROR\] \S.*<<< "
    r"|  \d+ failing$|Failures:$"
)
# Mocha and RSpec number their reports, but Mocha also numbers failures as they happen.
_NUMBERED = re.compile(r" *+\d+\) \S")
_REPORT_END = re.compile(r"Ran \d+ test|---- .* stdout ----|failures:$|\[INFO\]|\s*+[✓✔] ")
_GO_TEST = re.compile(r"=== (?:RUN|NAME|CONT) +(\S+)")
_TROUBLE = re.compile(r"rror|ERROR|FAIL|fail|xception|atal|xpected|[a-z]:\d+:")


def fingerprint(stdout: str, stderr: str) -> str:
    text = _without_pytest_context(framed(stdout, stderr))
    said = set(_what_is_said(_ASIDES.sub("", _around_failures(text))))
    steadied = {content: steady(content) for content in {part for fact in said for part in fact}}
    facts = {" ".join(map(steadied.__getitem__, fact)).strip() for fact in said}
    return hashlib.sha256("\n".join(sorted(facts - {""})).encode()).hexdigest()[:16]


def _what_is_said(text: str) -> Iterator[tuple[str, ...]]:
    """Each line that matters, with as much of its context as gives it its meaning."""
    heading = go_test = previous = ""
    indented = reported = False
    elsewhere: list[str] = []
    for raw in text.split("\n"):
        if not (content := raw.strip()):
            continue
        if running := _GO_TEST.match(raw):
            go_test = running[1]
        if (opens_indented := _INDENTED_REPORT.match(raw)) or _OPEN_REPORT.match(raw):
            heading, indented, reported = content, bool(opens_indented), True
        elif heading and _NUMBERED.match(raw):
            heading = content
        elif _REPORT_END.match(raw) or (indented and not raw[0].isspace()):
            heading = ""
        if label := _CARET_LABEL.match(content):
            content = label[1]
        if _IRRELEVANT.match(content):
            continue
        if not heading:
            elsewhere.append(content)
        elif content.startswith(("+ ", "- ")):  # In a diff, the order is part of the value.
            yield heading, previous, content
        else:
            yield (go_test or heading) if compares(content) else "", content
        previous = content
    # Next to a runner's reports, the rest is mostly what the code printed.
    yield from ((each,) for each in elsewhere if not reported or _sounds_wrong(each))


def _sounds_wrong(content: str) -> bool:
    return bool(_TROUBLE.search(content)) or compares(content)


def _without_pytest_context(text: str) -> str:
    """Reduce pytest's report, which is mostly source and captured output, to names and errors."""
    report = _PYTEST_REPORT.search(text)
    if not report:
        return text
    last = max(_PYTEST_ENDING.finditer(text), key=re.Match.end, default=None)
    start, (end, rest) = report.start(), last.span() if last else (len(text), len(text))
    if text.find("\n_", start, end) < 0:  # With --tb=no or --tb=line, the list is all there is.
        return text[start:end] + text[rest:]
    return "".join(_PYTEST_TELLING.findall(text, start, end)) + text[rest:]


def _around_failures(text: str) -> str:
    if len(text) <= _TEXT_MAX:
        return text
    starts = failure_starts(text, _FAILURES_MAX)
    if not starts:
        return _whole_lines(text, len(text) - _TEXT_MAX, len(text)) or text[-_TEXT_MAX:]
    # In verbose mode, Go prints a test's messages before its verdict.
    messages = re.findall(r"\n {4,}+\w++\.go:\d+: .*", text) if "\n=== RUN" in text else []
    reports = [
        _whole_lines(text, start, min(end + 1, start + _REPORT_MAX)) or text[start : start + 500]
        for start, end in pairwise([*starts, len(text)])
    ]
    excerpts = "".join(sorted(reports))[:_TEXT_MAX] + "".join(sorted(messages))[:_TEXT_MAX]
    return f"\n{len(starts)} failures{excerpts}"


def _whole_lines(text: str, start: int, end: int) -> str:
    return text[text.find("\n", start, end) : text.rfind("\n", start, end)]
