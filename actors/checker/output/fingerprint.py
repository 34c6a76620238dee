"""A short hash that is equal for the same failure.

It covers which tests fail and what they say. Where they say it, the source that the runner
quotes, the tests that pass and anything that differs from run to run are left out.
"""

import hashlib
import re
from itertools import islice, pairwise

from actors.checker.output.text import FAILURE_HEADING, framed, line

_TEXT_MAX = 300_000  # Past this, only the text around failures is read.
_LINE_MAX = 2000

_PYTEST_REPORT = line(r"=+ (?:FAILURES|ERRORS|short test summary info) =+$")
_PYTEST_ENDING = line(r"(?:=+ )?\d+ (?:failed|error).* in [\d.]+ ?s.*")
_PYTEST_TELLING = line(
    r"E  .*|_+ (?!_ ).* _+$|(?:FAILED|ERROR) \S+|[\w.]*(?:Error|Exception)\b.*"
    r"|\S+\.py:\d+: (?:assert|\w+: ).*"
)
# What the code under test printed, and the source lines that a traceback quotes.
_ASIDES = line(
    r" *+console\.(?:log|info|debug|warn|error)$(?:\n(?:    .*)?$)*+"
    r"|std(?:out|err) \| .*(?:\n.+)*+"
    r"|  File \".*(?:\n    .*)*+"
    r"|warning(?:\[\w+\])?: .*(?:\n[ \d.].*|\n(?:help|note): .*)*+"
    r"|stack backtrace:(?:\n .*)*+"
    r"|goroutine \d+ .*(?:\n.+\n\t.+)*+"
    r"| *+stack: \|-(?:\n.*(?:\)|:\d+)$)*+"
)
_IRRELEVANT = re.compile(
    # Stack frames and quoted source.
    r"at \S.*(?:[:(]\d+\)?|\)|\d \{|\) \{)$|❯ |>? ?\d* *\||\d+ [+~-] |[\^~ ]+$|--> |\.\.\. \d+ more"
    # Tests that did not fail.
    r"|[✓✔√○↓﹣▶] |ok\b|PASS|SKIP|--- (?:PASS|SKIP)|=== [A-Z]+ |# Subtest: |\? +\t"
    r"|.* \.\.\. (?:ok|ignored|skipped .*)$|.* (?:PASSED|SKIPPED)\b|[.FEsxX]+(?: +\[[ \d]+%\])?$"
    # Totals, which the failures themselves imply, and the chatter of build tools.
    r"|[#ℹ] (?:tests|suites|pass|skipped|todo|duration_ms) |1\.\.\d+$|duration_ms: |type: '"
    r"|(?:Test Suites|Tests|Snapshots|Time|Seed):|(?:Test Files|Tests|Start at|Duration)  "
    r"|Ran \d+ test|running \d+ test|test result: |\d+ (?:passing|pending)|\d+ tests? completed"
    r"|(?:Compiling|Finished|Running|Blocking|Download\w+|Updating|Locking|Doc-tests) "
    r"|\[(?:INFO|WARNING)\]|\[ERROR\] Tests run: |> Task |\d+ actionable|BUILD FAILED|Starting a Gr"
    r"|note: (?:run with|Some details)|go: downloading|npm (?:notice|warn)|.*complete log of this run"
    r"|.*\b(?:random(?:ly)?[- ]seed|with seed|-test\.shuffle|shuffle seed)|RUN  v|Found \d+ test"
)
# A line that compares values, where something that looks like a time or an id may be the point.
_COMPARISON = re.compile(
    r"(?i:assert|expect|received|actual|\bwant|\bgot\b)|[=!]=|^(?:E +)?(?:[-+] |left:|right:)"
)
_ALWAYS_VARYING = re.compile(
    r"(?:/private)?(?:/var/folders/[^/\s]+/[^/\s]+/T|(?:/var)?/tmp|/dev/shm)/"
    r"(?:pytest-of-[^/\s]+/pytest-\d+(?:/popen-gw\d+)?|[\w.+-]+)|\btmp[a-z\d_]{8}\b|\bpytest-\d+"
    r"|(?<=at )0x[\da-f]+|\b0x(?:c0|7f|55|56|ffff[89ab]|000[01])[\da-f]{7,12}\b|\.\.\.[\dxa-f]+>"
    r"|(?<=\w)@[\da-f]{6,8}\b|(?<= id=')\d+|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b"
    r"|(?i:\b(?:pid|process|thread|goroutine|port|worker|gw|node:)[ =:#-]{0,2})\d+|(?<=' \()\d+(?=\) pan)"
    r"|(?:localhost|127\.0\.0\.1|0\.0\.0\.0|::1\]?)(?::|', )\d{4,5}\b"
    r"|\b1[6-9]\d{8}(?:\d{3}){0,3}(?:\.\d+)?\b|datetime\((?:\d+, ){6}\d+"
    r"|(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\b\d\d:\d\d:(?:\d\d[.,](?!0+(?!\d))\d+|(?!00)\d\d)"
    r"|(?<=[a-z]\.)(?P<file>[a-z]{1,5})(?::\[?\d+(?:[:,]\d+)?|\(\d+,\d+\))|\bline \d+"
    r"|(?<=\w)(?::\d+(?= |$))(?= [a-z»]\w*(?::| ))|(?<=Makefile:)\d+"
    r"| \([\d.]+ ?m?s\)$|(?<=\t)[\d.]+s$|\[ *[\d.]+s\]|\[ *\d+%\]"
    r"|\b(?:in|after|took|elapsed:?|waited) [\d.]+ ?(?:[mµn]?s|seconds?)\b"
    r"|^(?:not ok )?\d+(?:\) | - )|\[\d+/\d+\]⎯|\( *\d+/\d+\) |(?<=\w)-[\da-f]{16}\b"
)
_VARYING_IN_PROSE = re.compile(
    r"(?<![\w.])\d+(?:\.\d+)? ?(?:[mµn]?s|secs?|seconds?)\b|\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{8,}\b"
    r"|\b0x[\da-f]{9,}|(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\b\d\d:\d\d:\d\d\b"
    r"|(?i:\b(?:request|trace|session|run|job|correlation)[ _-]?id[ =:'\"]{1,4})[\w-]+"
)
_SET = re.compile(r"\{([^{}]*, [^{}]*)\}")


def fingerprint(stdout: str, stderr: str) -> str:
    text = framed(stdout, stderr)
    text = _ASIDES.sub("", _around_failures(_without_pytest_context(text)))
    lines = {each[:_LINE_MAX].strip() for each in text.split("\n")}
    telling = {_steady(each) for each in lines if not _IRRELEVANT.match(each)}
    return hashlib.sha256("\n".join(sorted(telling - {""})).encode()).hexdigest()[:16]


def _without_pytest_context(text: str) -> str:
    """Reduce pytest's report, which is mostly source and captured output, to names and errors."""
    report = _PYTEST_REPORT.search(text)
    if not report:
        return text
    ending = max((match.end() for match in _PYTEST_ENDING.finditer(text)), default=len(text))
    telling = _PYTEST_TELLING.findall(text, report.start(), ending)
    if not any(each.startswith(("\nE  ", "\n_")) for each in telling):  # --tb=no or --tb=line
        return text[report.start() :]
    return "".join(telling) + text[ending:]


def _around_failures(text: str) -> str:
    if len(text) <= _TEXT_MAX:
        return text
    starts = [match.start() for match in islice(FAILURE_HEADING.finditer(text), 100_000)]
    if not starts:
        return text[text.find("\n", len(text) - _TEXT_MAX) :]
    reports = [text[start:end].split("\n", 41)[:41] for start, end in pairwise([*starts, None])]
    excerpts = sorted("\n".join(report) for report in reports)
    return f"\n{len(starts)} failures" + "".join(excerpts)[:_TEXT_MAX]


def _steady(content: str) -> str:
    """The line with whatever differs from run to run taken out."""
    content = content.replace("FAIL  ", "FAIL ")
    if content.startswith("×"):
        content = re.sub(r" \d+ms$", "", content)
    content = _ALWAYS_VARYING.sub(r"\g<file>", content)
    if not _COMPARISON.search(content):
        content = _VARYING_IN_PROSE.sub("", content)
    content = _SET.sub(lambda match: str(sorted(match[1].split(", "))), content)
    return content.strip("_=⎯ ")
